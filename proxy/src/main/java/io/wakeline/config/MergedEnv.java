package io.wakeline.config;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A revision's {@code env} over its {@code env-file}. It is a view, so apps that share a file share its memory. */
final class MergedEnv extends AbstractMap<String, String> {
    private final Map<String, String> written;
    private final EnvFile file;

    private MergedEnv(Map<String, String> written, EnvFile file) {
        this.written = written;
        this.file = file;
    }

    /** The settings with the file's variables in their {@code env}, which is all that a platform reads. */
    static Settings merge(Settings settings, EnvFile file) {
        return settings.with(Keys.ENV, new MergedEnv(settings.get(Keys.ENV), file));
    }

    /** The settings without the variables of any file, and so fit to be printed. */
    static Settings unmerge(Settings settings) {
        if (!(settings.get(Keys.ENV) instanceof MergedEnv merged)) {
            return settings;
        }
        return merged.written.isEmpty()
                ? settings.withValueOf(Settings.DEFAULTS, Keys.ENV)
                : settings.with(Keys.ENV, merged.written);
    }

    /** The {@link EnvFile#size} of the file that was merged into these settings, if any was. */
    static int fileSize(Settings settings) {
        return settings.get(Keys.ENV) instanceof MergedEnv merged ? merged.file.size() : 0;
    }

    @Override
    public @Nullable String get(Object name) {
        return written.getOrDefault(name, file.variables().get(name));
    }

    @Override
    public boolean containsKey(Object name) {
        return get(name) != null;
    }

    @Override
    public Set<Entry<String, String>> entrySet() {
        if (written.isEmpty()) {
            return file.variables().entrySet();
        }
        Map<String, String> all = new TreeMap<>(file.variables());
        all.putAll(written);
        return Collections.unmodifiableMap(all).entrySet();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        boolean sameParts = other instanceof MergedEnv that
                && file.digest().equals(that.file.digest())
                && written.equals(that.written);
        return sameParts || super.equals(other);
    }

    @Override
    public int hashCode() {
        return entrySet().hashCode();
    }
}
