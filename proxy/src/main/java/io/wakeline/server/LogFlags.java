package io.wakeline.server;

import io.wakeline.exchange.RequestObserver;
import io.wakeline.observe.AccessLog;
import io.wakeline.observe.LogSetup;
import io.wakeline.observe.Metrics;
import io.wakeline.observe.TracingConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Stack;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The flags that say what is logged, and how. */
final class LogFlags {
    /** The forms of both logs. */
    enum Format {
        TEXT,
        JSON
    }

    /** In {@code run --access-log wakeline.yaml}, the file is surely not meant to be written to. */
    static final class NotTheConfig implements IParameterPreprocessor {
        @Override
        @SuppressWarnings("JdkObsolete") // picocli's own choice
        public boolean preprocess(Stack<String> args, CommandSpec command, ArgSpec flag, Map<String, Object> info) {
            if (!args.isEmpty() && args.peek().matches("(?i).*\\.ya?ml")) {
                args.push("-");
            }
            return false;
        }
    }

    @Option(
            names = "--access-log",
            paramLabel = "FILE",
            arity = "0..1",
            fallbackValue = "-",
            preprocessor = NotTheConfig.class,
            description = "Write a line for each request, to FILE or else to standard output.")
    String accessLog = "off";

    /** Applied as it is parsed, because a command logs before it serves. */
    @Option(
            names = "--log-format",
            paramLabel = "text|json",
            description = "The form of the log and the access log (default text).")
    void format(Format format) {
        LogSetup.json = format == Format.JSON;
    }

    /** Starts what follows single requests. */
    List<RequestObserver> start(Metrics metrics) throws IOException {
        List<RequestObserver> observers = new ArrayList<>();
        metrics.countDroppedLogLines(LogSetup::dropped);
        TracingConfig.by(System.getenv()).ifPresent(observers::add);
        if (!accessLog.matches("(?i)off|false")) {
            AccessLog log = AccessLog.open(
                    accessLog.matches("(?i)-|on|true") ? Optional.empty() : Optional.of(Path.of(accessLog)),
                    LogSetup.json);
            metrics.countDroppedAccessLines(log::dropped);
            observers.add(log);
        }
        return List.copyOf(observers);
    }
}
