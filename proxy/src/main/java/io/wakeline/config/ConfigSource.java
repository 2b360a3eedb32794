package io.wakeline.config;

import io.wakeline.config.yaml.YamlText;
import io.wakeline.file.FileContent;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A config file and the env files that it names. It keeps its last good reading, so that one text is parsed once. One
 * thread at a time uses it.
 */
public final class ConfigSource {
    final Path file;
    private final Settings overrides;
    private final EnvFiles envFiles = new EnvFiles();
    private FileContent content;
    private Config config;
    private boolean outdated;

    /** Reads the file. An app's own value wins over {@code overrides}, and that over the file's {@code defaults}. */
    public ConfigSource(Path file, Settings overrides) throws ConfigException {
        this.file = file;
        this.overrides = overrides;
        content = FileContent.read(file, ConfigFile.MOST_MEBIBYTES);
        config = parse(content);
    }

    /** The last good reading. */
    public Config config() {
        return config;
    }

    FileContent content() {
        return content;
    }

    Config read(FileContent next) throws ConfigException {
        if (outdated || !next.equals(content)) {
            outdated = true;
            config = parse(next);
            content = next;
            outdated = false;
        }
        return config;
    }

    /** For an edit that has yet to settle. Most are complete by then, and 10,000 apps take longer to parse than to settle. */
    void readAhead(FileContent next) {
        Set<Path> polled = envFiles.paths();
        try {
            read(next);
        } catch (ConfigException | RuntimeException unsettled) {
            // It is reported if the file stays as it is.
        }
        // An env file that the edit names first may still be on its way.
        outdated |= envFiles.keepOnly(polled);
    }

    /** Gives up a reading of any other content, whose folders and templates would go unchecked if it came back. */
    void settledOn(FileContent settled) {
        outdated |= !settled.equals(content);
    }

    boolean envFileSettling() {
        return envFiles.settling();
    }

    /** Returns whether an env file has settled on new content. */
    boolean pollEnvFiles() {
        boolean changed = envFiles.poll();
        outdated |= changed;
        return changed;
    }

    /** Takes each env file as it is, and has the next reading look at folders and templates again. */
    void refresh() {
        envFiles.readNow();
        outdated = true;
    }

    /** Stops polling the env files that the last good reading does not name. */
    void dropUnusedEnvFiles() {
        envFiles.keepOnly(config.revisions().stream()
                .flatMap(revision -> revision.settings().get(Keys.ENV_FILE).stream())
                .map(Path::of)
                .collect(Collectors.toSet()));
    }

    private Config parse(FileContent text) throws ConfigException {
        return ConfigFile.parse(file, YamlText.of(file, text, ConfigFile.MOST_MEBIBYTES), overrides, envFiles);
    }
}
