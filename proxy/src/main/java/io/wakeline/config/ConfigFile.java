package io.wakeline.config;

import io.wakeline.config.yaml.YamlDocuments;
import io.wakeline.config.yaml.YamlFile;
import io.wakeline.config.yaml.YamlNode;
import io.wakeline.config.yaml.YamlNode.Pair;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.ErrorMessages;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Reads the file that declares local apps. */
public final class ConfigFile {
    static final int MOST_MEBIBYTES = 4;

    private static final List<String> TOP_LEVEL = List.of("apps", "defaults", "version");
    private static final String SHAPE = "expected 'apps:' with each app's name below it, or 'apps: {}' to run none";

    private ConfigFile() {}

    /** An app's own value wins over {@code overrides}, and that over the file's {@code defaults}. */
    public static Config read(Path file, Settings overrides) throws ConfigException {
        return new ConfigSource(file, overrides).config();
    }

    /** Parses it again, by the stricter rules of a config file. */
    public static Config of(YamlFile file, Settings overrides) throws ConfigException {
        return parse(file.name(), file.text(MOST_MEBIBYTES), overrides);
    }

    static Config parse(Path file, String text, Settings overrides) throws ConfigException {
        return parse(file, text, overrides, new EnvFiles());
    }

    static Config parse(Path file, String text, Settings overrides, EnvFiles envFiles) throws ConfigException {
        YamlNode document = YamlDocuments.single(file, text)
                .orElseThrow(() -> new ConfigException(file, "the file is empty; " + SHAPE));
        if (!(document instanceof YamlNode.Pairs root)) {
            throw new ConfigException(file, document.line(), SHAPE);
        }
        Map<String, Pair> top = root.byKey();
        checkVersion(file, top);
        for (Pair pair : top.values()) {
            checkKey(file, pair);
        }
        Pair defaults = top.get("defaults");
        Settings weakest = defaults == null
                ? Settings.DEFAULTS
                : SettingsSection.of(file, "defaults", defaults).settings();
        Pair declared = top.get("apps");
        if (declared == null || !(declared.value() instanceof YamlNode.Pairs named)) {
            throw new ConfigException(file, declared == null ? root.line() : declared.line(), SHAPE);
        }
        AppListBuilder apps = new AppListBuilder(file, overrides.over(weakest), envFiles);
        for (Pair app : named.byKey().values()) {
            apps.add(app);
        }
        return apps.config();
    }

    // Checked first, because the keys of a later version would only be reported as typos.
    private static void checkVersion(Path file, Map<String, Pair> top) throws ConfigException {
        Pair version = top.get("version");
        if (version != null
                && !(version.value() instanceof YamlNode.Text text
                        && text.value().strip().equals("1"))) {
            throw new ConfigException(file, version.line(), "version: this Wakeline reads only version 1");
        }
    }

    private static void checkKey(Path file, Pair pair) throws ConfigException {
        String key = pair.key();
        if (TOP_LEVEL.contains(key) || key.startsWith("x-")) {
            return;
        }
        boolean misplaced =
                Keys.local().stream().anyMatch(setting -> setting.name().equals(key));
        String message = misplaced
                ? "the setting '" + key + "' belongs under an app or under 'defaults'"
                : ErrorMessages.unknown("key", key, TOP_LEVEL);
        throw new ConfigException(file, pair.line(), message);
    }
}
