package io.wakeline.cli;

import io.wakeline.observe.LogSetup;
import io.wakeline.problem.ConfigException;
import io.wakeline.problem.PrintableText;
import io.wakeline.server.LibraryDefaults;
import io.wakeline.server.OutOfMemoryExit;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. Exits with 0 for success, 1 for a failure, and 2 for a wrong call or a bad file. */
@Command(
        name = "wakeline",
        description = "An HTTP proxy that lets apps sleep: it holds a request, wakes the app, and forwards it.",
        footer = "%nEach flag has a variable: --drain-timeout is WAKELINE_DRAIN_TIMEOUT. The flag wins.")
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private Main() {}

    public static void main(String[] args) {
        LibraryDefaults.configure();
        if (args.length > 0
                && List.of("run", "demo", "docker", "kubernetes", "rehearse").contains(args[0])) {
            LogSetup.installQueued();
            OutOfMemoryExit.install();
            LibraryDefaults.preload();
        } else {
            LogSetup.install();
        }
        int status;
        try {
            status = execute(List.of(args));
        } finally {
            LogSetup.flush();
        }
        System.exit(status);
    }

    private static int execute(List<String> args) {
        // picocli forgets where "--" stood, and that is what tells a command from a file.
        int split = !args.isEmpty() && args.get(0).equals("run") ? args.indexOf("--") : -1;
        Optional<List<String>> command =
                split < 0 ? Optional.empty() : Optional.of(args.subList(split + 1, args.size()));
        CommandLine line = new CommandLine(new Main()).addSubcommand(new RunCommand(command));
        if (args.isEmpty() || !args.get(0).equals("run")) {
            // Reading their annotations takes a tenth of a second.
            Stream.of(
                            new DemoCommand(),
                            new DockerCommand(),
                            new KubernetesCommand(),
                            new CheckCommand(),
                            new StatusCommand(),
                            new OrderCommand.Wake(),
                            new OrderCommand.Sleep(),
                            new OrderCommand.Restart(),
                            new LogsCommand(),
                            new ImportCommand(),
                            new SimulateCommand(),
                            new CompletionCommand(),
                            new ReleaseCommand(),
                            new MakeSecretCommand(),
                            new RehearseCommand())
                    .forEach(line::addSubcommand);
        }
        line.setExpandAtFiles(false)
                .setOverwrittenOptionsAllowed(true)
                .setUsageHelpAutoWidth(false)
                .setUsageHelpLongOptionsMaxWidth(30)
                .setUsageHelpWidth(100)
                .setParameterExceptionHandler(
                        (mistake, all) -> printError(mistake.getMessage() + ". " + advice(mistake), 2))
                .setExecutionExceptionHandler((thrown, where, parsed) -> {
                    if (thrown instanceof ConfigException || thrown instanceof IOException) {
                        return printError(String.valueOf(thrown.getMessage()), thrown instanceof IOException ? 1 : 2);
                    }
                    throw thrown;
                });
        FlagParsers.install(line);
        line.getCommandSpec().version("wakeline " + Main.class.getPackage().getImplementationVersion());
        if (args.isEmpty()) {
            line.usage(System.err);
            return 2;
        }
        return line.execute((split < 0 ? args : args.subList(0, split)).toArray(String[]::new));
    }

    private static String advice(ParameterException mistake) {
        CommandLine line = mistake.getCommandLine();
        if (mistake instanceof UnmatchedArgumentException unmatched) {
            if (!unmatched.getSuggestions().isEmpty()) {
                return "Did you mean " + unmatched.getSuggestions().get(0) + "?";
            }
            if (line.getCommand() instanceof RunCommand) {
                return "A command goes after --, as in 'wakeline run -- COMMAND'.";
            }
            if (line.getParent() == null) {
                return "The commands are "
                        + String.join(", ", line.getHelp().subcommands().keySet()) + ".";
            }
        }
        return "See '" + line.getCommandSpec().qualifiedName() + " --help'.";
    }

    private static int printError(String message, int status) {
        System.err.println("wakeline: " + PrintableText.of(message));
        return status;
    }
}
