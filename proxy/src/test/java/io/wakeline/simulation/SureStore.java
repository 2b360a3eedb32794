package io.wakeline.simulation;

import io.wakeline.platform.Platform;
import io.wakeline.state.DocumentStore;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/** One document whose writes land at once, for all to see. */
final class SureStore implements DocumentStore {
    int writes;
    private Optional<Document> document = Optional.empty();

    @Override
    public Optional<Document> read(String name) {
        return document;
    }

    @Override
    public CompletionStage<Platform.Write> write(String name, Optional<Document> replacing, String text) {
        document = Optional.of(new Document(text, ++writes));
        return CompletableFuture.completedFuture(Platform.Write.DONE);
    }

    @Override
    public void watch(Consumer<String> listener) {
        throw new UnsupportedOperationException("History is read when a term begins");
    }
}
