package io.wakeline.cli;

import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.config.ConfigSource;
import io.wakeline.config.ConfigWatcher;
import io.wakeline.config.SetOverrides;
import io.wakeline.problem.ConfigException;
import io.wakeline.problem.Problem;
import io.wakeline.server.LocalServer;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Command;
import io.wakeline.settings.value.Protocol;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "run",
        customSynopsis = {"wakeline run [FLAGS] [FILE]", "       wakeline run [FLAGS] -- COMMAND..."},
        description = {
            "Run the local apps of a file, or one command for every Host.",
            "The file is reloaded when it changes, and on SIGHUP. A command gets its port as $PORT."
        })
final class RunCommand implements Callable<Integer> {
    private static final Logger LOG = LoggerFactory.getLogger(RunCommand.class);

    private final Optional<List<String>> command;

    @Parameters(paramLabel = "FILE", arity = "0..1", description = "The config file (default wakeline.yaml).")
    @Nullable
    Path file;

    @Mixin
    ServeFlags flags = new ServeFlags();

    @Mixin
    SetFlag set = new SetFlag();

    @Spec
    CommandSpec spec = CommandSpec.create();

    RunCommand(Optional<List<String>> command) {
        this.command = command;
    }

    @Override
    public Integer call() throws ConfigException, IOException {
        if (command.isEmpty()) {
            runFile(Objects.requireNonNullElse(file, Path.of("wakeline.yaml")), set.settings());
        } else if (command.get().isEmpty() || file != null) {
            throw new ParameterException(spec.commandLine(), "give either a file, or -- and a command");
        } else if (set.settings().has(Keys.COMMAND)) {
            throw new ParameterException(spec.commandLine(), "give the command either after -- or with --set");
        } else {
            runCommand(command.get(), set.settings());
        }
        return 0;
    }

    private void runFile(Path path, Settings overrides) throws ConfigException, IOException {
        ConfigSource source = new ConfigSource(path, overrides);

        LocalServer local = new LocalServer(flags.options(), Optional.of(path));
        // Until the watcher starts, whose first poll sees any edit, there is nothing to do.
        local.onHangUp(() -> {});
        try (ConfigWatcher watcher = new ConfigWatcher(source, local::apply)) {
            watcher.problems().forEach(problem -> LOG.warn("{}", problem));
            local.start(source.config(), watcher::problems);
            watcher.start();
            local.onHangUp(() -> {
                LOG.info("Reading {} on SIGHUP", path);
                watcher.reload();
            });
            // From here on an edit is meant for the Wakeline that comes next.
            local.awaitSignal();
        }
        local.awaitStop();
    }

    private void runCommand(List<String> words, Settings overrides) throws ConfigException, IOException {
        // One quoted argument with spaces in it is meant for a shell, unless it names a file.
        boolean script = words.size() == 1 && words.get(0).contains(" ") && !new File(words.get(0)).exists();
        boolean tcp = overrides.get(Keys.PROTOCOL) == Protocol.TCP;
        if (tcp && overrides.get(Keys.LISTEN).isEmpty()) {
            throw new ConfigException("--set protocol", "tcp needs a port of its own; add --set listen=PORT");
        }
        Settings settings = SetOverrides.withEnvFile(overrides)
                .over(Settings.DEFAULTS.with(Keys.HOSTS, tcp ? List.of() : List.of("*")))
                .with(Keys.COMMAND, Optional.of(script ? new Command.Shell(words.get(0)) : new Command.Words(words)));
        Revision revision = new Revision(RevisionId.of("local", "app", "app"), settings);
        List<Problem> problems = SetOverrides.checkAlone(revision);
        problems.forEach(problem -> LOG.warn("{}", problem));
        LocalServer local = new LocalServer(flags.options(), Optional.empty());
        local.start(List.of(revision), () -> problems);
        local.awaitStop();
    }
}
