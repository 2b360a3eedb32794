package io.wakeline.cli;

import io.wakeline.config.SetOverrides;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The {@code --set} flag. */
final class SetFlag {
    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            description = "A default for every app. Repeatable; in WAKELINE_SET, separate them with semicolons.")
    List<String> given = new ArrayList<>();

    Settings settings() throws ConfigException {
        return read(Keys::named);
    }

    Settings settingsOnKubernetes() throws ConfigException {
        return read(Keys::onKubernetes);
    }

    Settings settingsOnDocker() throws ConfigException {
        return read(Keys::onDocker);
    }

    private Settings read(Function<String, Setting<?>> keys) throws ConfigException {
        List<String> variable = Stream.of(
                        System.getenv().getOrDefault("WAKELINE_SET", "").split("[;\\n]", -1))
                .filter(pair -> !pair.isBlank())
                .toList();
        return SetOverrides.merge(SetOverrides.parse(given, keys), SetOverrides.parse(variable, keys));
    }
}
