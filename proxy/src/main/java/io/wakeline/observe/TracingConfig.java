package io.wakeline.observe;

import io.wakeline.exchange.RequestObserver;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Whether the standard variables ask for traces. It is apart from {@link RequestSpans} so that otherwise nothing of the SDK is loaded. */
public final class TracingConfig {
    private TracingConfig() {}

    public static Optional<RequestObserver> by(Map<String, String> environment) throws IOException {
        UnaryOperator<String> otel =
                name -> environment.getOrDefault("OTEL_" + name, "").strip();
        String exporter = otel.apply("TRACES_EXPORTER");
        boolean asked = !(exporter + otel.apply("EXPORTER_OTLP_ENDPOINT") + otel.apply("EXPORTER_OTLP_TRACES_ENDPOINT"))
                .isEmpty();
        if (!asked
                || exporter.equalsIgnoreCase("none")
                || otel.apply("SDK_DISABLED").equalsIgnoreCase("true")) {
            return Optional.empty();
        }
        return Optional.of(RequestSpans.start());
    }
}
