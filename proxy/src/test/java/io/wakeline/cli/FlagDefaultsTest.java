package io.wakeline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** The help only says what a default is. This holds the values in force to the released ones. */
class FlagDefaultsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run         | --listen            | 127.0.0.1:8080
            run         | --admin             | 127.0.0.1:9090
            run         | --drain-timeout     | 5m
            run         | --access-log        | off
            kubernetes  | --listen            | :8080
            kubernetes  | --admin             | :9090
            kubernetes  | --peer-listen       | :9091
            kubernetes  | --drain-timeout     | 5m
            kubernetes  | --name              | wakeline
            status      | --admin             | 127.0.0.1:9090
            simulate -  | --sleep-after       | 1m,5m,10m,30m,1h,auto
            simulate -  | --start-time        | 2s
            check -     | --default-namespace | default
            """)
    void leavingAFlagOutIsLikeGivingItsDefault(String call, String flag, String value) {
        assertThat(valueOf(flag, call)).isNotNull().isEqualTo(valueOf(flag, call + " " + flag + "=" + value));
    }

    private static Object valueOf(String flag, String call) {
        CommandLine line = new CommandLine(CommandLine.Model.CommandSpec.create())
                .addSubcommand(new RunCommand(Optional.empty()))
                .addSubcommand(new KubernetesCommand())
                .addSubcommand(new StatusCommand())
                .addSubcommand(new SimulateCommand())
                .addSubcommand(new CheckCommand());
        FlagParsers.install(line);
        line.setDefaultValueProvider(withoutTheEnvironment -> null);
        return line.parseArgs(call.split(" "))
                .subcommand()
                .commandSpec()
                .findOption(flag)
                .getValue();
    }
}
