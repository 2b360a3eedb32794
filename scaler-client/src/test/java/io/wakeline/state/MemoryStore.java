package io.wakeline.state;

import io.wakeline.platform.Platform;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Documents with a ConfigMap's versions and size limit. */
public class MemoryStore implements DocumentStore {
    public final Map<String, Document> documents = new TreeMap<>();
    public final List<String> written = new ArrayList<>();
    public Predicate<String> refuses = name -> false;

    private final List<Consumer<String>> listeners = new ArrayList<>();
    private long version;

    /** As another writer would. */
    public void put(String name, String text) {
        documents.put(name, new Document(text, ++version));
        listeners.forEach(listener -> listener.accept(name));
    }

    public void delete(String name) {
        documents.remove(name);
        listeners.forEach(listener -> listener.accept(name));
    }

    public String text(String name) {
        return documents.get(name).text();
    }

    @Override
    public Optional<Document> read(String name) {
        return Optional.ofNullable(documents.get(name));
    }

    @Override
    public CompletionStage<Platform.Write> write(String name, Optional<Document> replacing, String text) {
        if (refuses.test(name) || "state.json".length() + text.length() > 1 << 20) {
            return CompletableFuture.failedFuture(new IOException("refused, with " + text.length() + " bytes"));
        }
        if (!replacing.equals(read(name))) {
            return CompletableFuture.completedFuture(Platform.Write.CONFLICT);
        }
        written.add(name);
        put(name, text);
        return CompletableFuture.completedFuture(Platform.Write.DONE);
    }

    @Override
    public void watch(Consumer<String> listener) {
        listeners.add(listener);
        documents.keySet().forEach(listener);
    }
}
