package io.wakeline.config;

import io.wakeline.config.yaml.YamlNode;
import io.wakeline.config.yaml.YamlNode.Pair;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Setting.Raw;
import io.wakeline.settings.Settings;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** A mapping of settings in a file: the defaults, an app or a revision. {@code name} is its path, like {@code apps.docs}. */
record SettingsSection(Path file, String name, int line, Map<String, Pair> pairs) {
    static SettingsSection of(Path file, String name, Pair pair) throws ConfigException {
        if (pair.value() instanceof YamlNode.Pairs pairs) {
            return new SettingsSection(file, name, pair.line(), pairs.byKey());
        }
        if (pair.value().absent()) {
            return new SettingsSection(file, name, pair.line(), Map.of());
        }
        throw new ConfigException(
                file, pair.line(), name + ": expected settings, each on its own line as 'key: value'");
    }

    Settings settings() throws ConfigException {
        Settings settings = Settings.DEFAULTS;
        for (Pair pair : pairs.values()) {
            Setting<?> setting = setting(pair);
            try {
                settings = setting.readInto(settings, raw(pair.value()));
            } catch (IllegalArgumentException e) {
                throw mistake(setting, String.valueOf(e.getMessage()));
            }
        }
        return settings;
    }

    /** Points to the setting's line, or to the section's if the value came from the defaults. */
    ConfigException mistake(Setting<?> setting, String message) {
        Pair pair = pairs.get(setting.name());
        return new ConfigException(file, pair == null ? line : pair.line(), name + "." + setting + ": " + message);
    }

    private Setting<?> setting(Pair pair) throws ConfigException {
        if (pair.key().equalsIgnoreCase("revisions") || pair.key().equalsIgnoreCase("revision")) {
            String message = pair.key().equals("revisions")
                    ? "'revisions' belongs directly under an app"
                    : "unknown setting '" + pair.key() + "'; did you mean 'revisions'?";
            throw new ConfigException(file, pair.line(), name + ": " + message);
        }
        try {
            return Keys.named(pair.key());
        } catch (IllegalArgumentException e) {
            throw new ConfigException(file, pair.line(), name + ": " + e.getMessage());
        }
    }

    private static Raw raw(YamlNode value) {
        if (value instanceof YamlNode.Items items) {
            return new Raw.Items(
                    items.values().stream().map(SettingsSection::text).toList());
        }
        if (value instanceof YamlNode.Pairs nested) {
            Map<String, String> texts = new LinkedHashMap<>();
            nested.byKey().forEach((key, pair) -> texts.put(key, text(pair.value())));
            return new Raw.Pairs(texts);
        }
        return new Raw.Text(value.absent() ? "" : text(value));
    }

    private static String text(YamlNode value) {
        if (value instanceof YamlNode.Text text) {
            return text.value();
        }
        throw new IllegalArgumentException("line " + value.line() + " has a "
                + (value instanceof YamlNode.Items ? "list" : "mapping")
                + " where text belongs; put quotes around text that contains [, { or ': '");
    }
}
