package io.wakeline.config;

import io.wakeline.file.FileContent;
import io.wakeline.file.PolledFile;
import io.wakeline.problem.ConfigException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The env files that a config names. Each is read and parsed once however many apps share it, and again only when a poll
 * finds that it has changed. One thread at a time uses it.
 */
final class EnvFiles {
    private static final class Watched {
        final PolledFile polled;
        FileContent content;

        @Nullable
        EnvFile parsed;

        Watched(Path file) {
            polled = new PolledFile(file, EnvFile.READ_MEBIBYTES, 2, ConfigWatcher.POLLS_IF_TRUNCATED);
            content = polled.readNow();
        }

        /** Returns whether that is a change. */
        boolean update(FileContent next) {
            boolean changed = !next.equals(content);
            content = next;
            parsed = changed ? null : parsed;
            return changed;
        }
    }

    private final Map<Path, Watched> files = new HashMap<>();
    private boolean settling;

    /** As it last settled. A file is polled from the first call on, even if it is bad or missing. */
    EnvFile get(Path file) throws ConfigException {
        Watched watched = files.computeIfAbsent(file, Watched::new);
        if (watched.parsed == null) {
            watched.parsed = EnvFile.of(file, watched.content);
        }
        return watched.parsed;
    }

    /** Returns whether any has settled on new content. One that is being saved delays no other. */
    boolean poll() {
        boolean changed = false;
        settling = false;
        for (Watched watched : files.values()) {
            Optional<FileContent> settled = watched.polled.poll();
            changed |= settled.map(watched::update).orElse(false);
            settling |= settled.isEmpty();
        }
        return changed;
    }

    /** Whether the last poll found one that was still changing. */
    boolean settling() {
        return settling;
    }

    /** Takes each as it is, settled or not. */
    void readNow() {
        files.values().forEach(watched -> watched.update(watched.polled.readNow()));
    }

    Set<Path> paths() {
        return Set.copyOf(files.keySet());
    }

    /** Stops polling all others, and returns whether there were any. */
    boolean keepOnly(Set<Path> wanted) {
        return files.keySet().retainAll(wanted);
    }
}
