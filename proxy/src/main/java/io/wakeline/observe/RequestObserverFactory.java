package io.wakeline.observe;

import io.wakeline.exchange.RequestObserver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Starts the tracing and the access log, if they are asked for. */
public final class RequestObserverFactory {
    private RequestObserverFactory() {}

    /** {@code accessLog} is the value of {@code --access-log}. */
    public static List<RequestObserver> start(String accessLog, Metrics metrics) throws IOException {
        List<RequestObserver> observers = new ArrayList<>();
        metrics.counter(
                "wakeline.log.dropped", "Lines that the log has lost, those of apps included", LogSetup::dropped);
        if (tracingAsked()) {
            observers.add(RequestSpans.start());
        }
        if (!accessLog.matches("(?i)off|false")) {
            Optional<Path> file =
                    accessLog.matches("(?i)-|on|true") ? Optional.empty() : Optional.of(Path.of(accessLog));
            AccessLog log = new AccessLog(file, LogSetup.json);
            metrics.counter("wakeline.access.log.dropped", "Lines that the access log has lost", log::dropped);
            observers.add(log);
        }
        return List.copyOf(observers);
    }

    /** Not in {@link RequestSpans}, so that without tracing nothing of the SDK is loaded. */
    private static boolean tracingAsked() {
        UnaryOperator<String> otel =
                name -> System.getenv().getOrDefault("OTEL_" + name, "").strip();
        String exporter = otel.apply("TRACES_EXPORTER");
        boolean asked = !(exporter + otel.apply("EXPORTER_OTLP_ENDPOINT") + otel.apply("EXPORTER_OTLP_TRACES_ENDPOINT"))
                .isEmpty();
        return asked
                && !exporter.equalsIgnoreCase("none")
                && !otel.apply("SDK_DISABLED").equalsIgnoreCase("true");
    }
}
