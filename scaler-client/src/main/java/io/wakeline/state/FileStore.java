package io.wakeline.state;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;

import io.wakeline.platform.Platform;
import io.wakeline.time.ThreadScheduler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Keeps each document in a file, replaced in one step. The folder is made with the first write. Thread-safe. */
public final class FileStore implements DocumentStore {
    private final Optional<Path> prefix;
    private final Map<String, Document> documents = new HashMap<>();
    private final Executor disk = new ThreadScheduler("wakeline-state");

    /** Files are named {@code prefix}, the document's name, and {@code .json}. With no prefix, nothing outlives the process. */
    public FileStore(Optional<Path> prefix) {
        this.prefix = prefix;
    }

    /** Looks at the disk until it has found the file. */
    @Override
    public synchronized Optional<Document> read(String name) {
        if (!documents.containsKey(name) && prefix.isPresent()) {
            try {
                documents.put(name, new Document(Files.readString(file(name), StandardCharsets.ISO_8859_1), 1));
            } catch (NoSuchFileException absent) {
                return Optional.empty();
            } catch (IOException unreadable) {
                return Files.exists(file(name)) ? Optional.of(new Document("", 0)) : Optional.empty();
            }
        }
        return Optional.ofNullable(documents.get(name));
    }

    @Override
    public CompletionStage<Platform.Write> write(String name, Optional<Document> replacing, String text) {
        return CompletableFuture.supplyAsync(() -> writeNow(name, replacing, text), disk);
    }

    private Platform.Write writeNow(String name, Optional<Document> replacing, String text) {
        if (!read(name).equals(replacing)) {
            return Platform.Write.CONFLICT;
        }
        if (prefix.isPresent()) {
            replace(file(name), text);
        }
        long version = replacing.map(Document::version).orElse(0L) + 1;
        synchronized (this) {
            documents.put(name, new Document(text, version));
        }
        return Platform.Write.DONE;
    }

    @Override
    public void watch(Consumer<String> listener) {
        // Only this process writes, and the writer knows.
    }

    /** Forgets what it has read, which another process may have replaced since. */
    public synchronized void forget() {
        documents.clear();
    }

    /** Where a document is kept, for messages. */
    public String where(String name) {
        return prefix.isPresent() ? file(name).toString() : name;
    }

    private Path file(String name) {
        return Path.of(prefix.orElseThrow() + name + ".json");
    }

    private static void replace(Path file, String text) {
        Path draft = Path.of(file + ".new");
        try {
            Files.createDirectories(Objects.requireNonNull(file.toAbsolutePath().getParent()));
            Files.writeString(draft, text, CREATE, TRUNCATE_EXISTING, SYNC);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "cannot write " + file + " (" + e.getClass().getSimpleName() + ")", e);
        }
    }
}
