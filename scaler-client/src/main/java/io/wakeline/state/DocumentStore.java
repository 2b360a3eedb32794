package io.wakeline.state;

import io.wakeline.platform.Platform;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/** Keeps the few small documents that must outlive a process. Any thread may call. */
public interface DocumentStore {
    /** A document, and the version that a write must name to replace it. */
    record Document(String text, long version) {}

    /** As last seen, without waiting. */
    Optional<Document> read(String name);

    /** Writes only if the document is still {@code replacing}. After {@code DONE}, {@link #read} shows the new text. */
    CompletionStage<Platform.Write> write(String name, Optional<Document> replacing, String text);

    /** Calls back with the name of each document that changes. The listener must not block. */
    void watch(Consumer<String> listener);
}
