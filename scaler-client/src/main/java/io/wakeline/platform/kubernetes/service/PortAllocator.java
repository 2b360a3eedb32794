package io.wakeline.platform.kubernetes.service;

import io.vertx.core.json.JsonObject;
import io.wakeline.platform.Platform;
import io.wakeline.state.DocumentStore;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;

/**
 * Hands out the interceptors' ports in turn, so that one is used again only after all others have been. Traffic for a
 * deleted Service can arrive long after, and must not reach another's app. The place is stored before a port is used.
 */
final class PortAllocator {
    /** Below the ports that Linux picks for outgoing connections. */
    static final int FIRST = 20_000;

    static final int COUNT = 12_000;

    private static final String DOCUMENT = "ports";
    private static final int FORMAT = 1;

    private final DocumentStore store;

    PortAllocator(DocumentStore store) {
        this.store = store;
    }

    /** Completes with that many ports that are not {@code taken}, or with none if another writer came first. */
    CompletionStage<List<Integer>> take(int wanted, Set<Integer> taken) {
        Optional<DocumentStore.Document> stored = store.read(DOCUMENT);
        OptionalInt next = stored.isPresent()
                ? read(stored.get().text())
                : OptionalInt.of(taken.stream().max(Integer::compare).orElse(FIRST - 1) + 1);
        if (next.isEmpty()) {
            return CompletableFuture.failedFuture(new IOException(
                    "the stored state 'ports' is damaged or from a newer release; delete its ConfigMap"));
        }
        List<Integer> ports = IntStream.range(0, COUNT)
                .map(step -> FIRST + Math.floorMod(next.getAsInt() - FIRST + step, COUNT))
                .filter(port -> !taken.contains(port))
                .limit(wanted)
                .boxed()
                .toList();
        if (ports.isEmpty()) {
            return CompletableFuture.failedFuture(new IOException("all " + COUNT + " ports are in use"));
        }
        String text = JsonObject.of("version", FORMAT, "next", ports.get(ports.size() - 1) + 1)
                .encode();
        return store.write(DOCUMENT, stored, text).thenApply(write -> write == Platform.Write.DONE ? ports : List.of());
    }

    private static OptionalInt read(String text) {
        try {
            JsonObject json = new JsonObject(text);
            return json.getInteger("version") == FORMAT ? OptionalInt.of(json.getInteger("next")) : OptionalInt.empty();
        } catch (RuntimeException damaged) {
            return OptionalInt.empty();
        }
    }
}
