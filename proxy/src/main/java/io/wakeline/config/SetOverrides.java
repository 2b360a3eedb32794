package io.wakeline.config;

import io.wakeline.app.Revision;
import io.wakeline.problem.ConfigException;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Setting.Raw;
import io.wakeline.settings.SettingConflicts;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.ErrorMessages;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The defaults given with {@code --set}. */
public final class SetOverrides {
    private SetOverrides() {}

    /**
     * Reads {@code KEY=VALUE} arguments, whose settings {@code keys} finds by name. The last value of a key wins, but each {@code env} adds its variables.
     */
    public static Settings parse(List<String> keyEqualsValue, Function<String, Setting<?>> keys)
            throws ConfigException {
        Settings settings = Settings.DEFAULTS;
        for (String argument : keyEqualsValue) {
            String[] parts = argument.split("=", 2);
            if (parts.length == 1) {
                throw new ConfigException("--set", ErrorMessages.quote(argument) + " is not KEY=VALUE");
            }
            String where = "--set";
            try {
                Setting<?> setting = keys.apply(parts[0].strip());
                where += " " + setting;
                settings = add(settings, setting, new Raw.Text(parts[1]));
            } catch (IllegalArgumentException e) {
                throw new ConfigException(where, String.valueOf(e.getMessage()));
            }
        }
        return settings;
    }

    /** The flags' values over the variable's, refused if together they could run on no platform. */
    public static Settings merge(Settings flags, Settings variable) throws ConfigException {
        Settings merged = flags.over(variable);
        refuse(SettingConflicts.error(merged));
        return merged;
    }

    /** Checks a local revision that has no settings but those of {@code --set}, and returns the warnings. */
    public static List<Problem> checkAlone(Revision revision) throws ConfigException {
        refuse(SettingConflicts.localError(revision.settings()));
        return ConfigProblems.settingWarnings(revision);
    }

    /** Adds the variables of {@code env-file}, which with no config file is relative to the working folder. */
    public static Settings withEnvFile(Settings settings) throws ConfigException {
        Optional<String> written = settings.get(Keys.ENV_FILE);
        if (written.isEmpty()) {
            return settings;
        }
        try {
            return MergedEnv.merge(settings, new EnvFiles().get(WrittenPaths.resolve(Path.of(""), written.get())));
        } catch (ConfigException | IllegalArgumentException e) {
            throw new ConfigException("--set " + Keys.ENV_FILE, String.valueOf(e.getMessage()));
        }
    }

    private static void refuse(Optional<Problem> error) throws ConfigException {
        if (error.isPresent()) {
            throw new ConfigException(
                    "--set " + error.get().object(), error.get().message());
        }
    }

    private static Settings add(Settings settings, Setting<?> setting, Raw raw) {
        if (!setting.equals(Keys.ENV)) {
            return setting.readInto(settings, raw);
        }
        Map<String, String> env = new LinkedHashMap<>(settings.get(Keys.ENV));
        env.putAll(Keys.ENV.read(raw));
        return settings.with(Keys.ENV, Collections.unmodifiableMap(env));
    }
}
