package io.wakeline.platform.kubernetes.service;

import io.vertx.core.json.JsonObject;
import io.wakeline.platform.Platform;
import io.wakeline.state.DocumentCodec;
import io.wakeline.state.DocumentStore;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;

/**
 * Hands out the interceptors' ports in turn, so that one is used again only after all others have been. Traffic for a
 * deleted Service can arrive long after, and must not reach another's app. The position is stored before a port is used.
 */
record PortAllocator(DocumentStore store) {
    /** Below the ports that Linux picks for outgoing connections. */
    static final int FIRST = 20_000;

    static final int COUNT = 12_000;

    private static final DocumentCodec<Integer> NEXT_PORT = new DocumentCodec<>(
            "ports", JsonObject::new, json -> json.getInteger("next"), next -> JsonObject.of("next", next));

    /** Completes with that many ports that are not {@code taken}, or with none if another writer came first. */
    CompletionStage<List<Integer>> take(int wanted, Set<Integer> taken) {
        DocumentCodec.Snapshot<Integer> read = NEXT_PORT.read(store);
        if (read.damage().isPresent()) {
            return CompletableFuture.failedFuture(new IOException(
                    "the stored state 'ports' is damaged or from a newer release; delete its ConfigMap"));
        }
        int next = read.content().orElse(taken.stream().max(Integer::compare).orElse(FIRST - 1) + 1);
        List<Integer> ports = IntStream.range(0, COUNT)
                .map(step -> FIRST + Math.floorMod(next - FIRST + step, COUNT))
                .filter(port -> !taken.contains(port))
                .limit(wanted)
                .boxed()
                .toList();
        if (ports.isEmpty()) {
            return CompletableFuture.failedFuture(new IOException("all " + COUNT + " ports are in use"));
        }
        return NEXT_PORT
                .write(store, read, ports.get(ports.size() - 1) + 1)
                .thenApply(write -> write == Platform.Write.DONE ? ports : List.of());
    }
}
