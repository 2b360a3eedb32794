package io.wakeline.config;

import io.wakeline.file.FileContent;
import io.wakeline.file.PolledFile;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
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
        for (Watched watched : files.values()) {
            changed |= watched.polled.poll().map(watched::update).orElse(false);
        }
        return changed;
    }

    /** Takes each as it is, settled or not. */
    void readNow() {
        files.values().forEach(watched -> watched.update(watched.polled.readNow()));
    }

    /** Stops polling those that this config does not name. */
    void keepOnly(Config config) {
        files.keySet()
                .retainAll(config.revisions().stream()
                        .flatMap(revision -> revision.settings().get(Keys.ENV_FILE).stream())
                        .map(Path::of)
                        .collect(Collectors.toSet()));
    }
}
