package io.wakeline.observe;

import io.opentelemetry.sdk.autoconfigure.spi.ConfigProperties;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the names that this build lacks out of the {@code OTEL_*} variables. OpenTelemetry's specification has them
 * ignored with a warning, where the Java SDK throws. They are often set for every program of a machine or a namespace.
 */
final class OtelEnvFilter {
    private static final Logger LOG = LoggerFactory.getLogger(OtelEnvFilter.class);

    private record Choice(String property, String fallback, List<String> known) {}

    private static final List<Choice> CHOICES = List.of(
            new Choice(
                    "otel.propagators",
                    "tracecontext",
                    List.of("tracecontext", "baggage", "b3", "b3multi", "jaeger", "ottrace", "none")),
            // Whoever asks only for another exporter has not asked for calls to OTLP's default address.
            new Choice("otel.traces.exporter", "none", List.of("otlp", "none")),
            new Choice(
                    "otel.traces.sampler",
                    "parentbased_always_on",
                    List.of(
                            "always_on",
                            "always_off",
                            "traceidratio",
                            "parentbased_always_on",
                            "parentbased_always_off",
                            "parentbased_traceidratio")),
            new Choice("otel.exporter.otlp.protocol", "http/protobuf", List.of("http/protobuf", "grpc")),
            new Choice("otel.exporter.otlp.traces.protocol", "http/protobuf", List.of("http/protobuf", "grpc")));

    private OtelEnvFilter() {}

    /** The properties to use in place of those given. */
    static Map<String, String> usable(ConfigProperties given) {
        Map<String, String> replaced = new HashMap<>();
        for (Choice choice : CHOICES) {
            List<String> names = given.getList(choice.property()).stream()
                    .map(name -> name.toLowerCase(Locale.ROOT))
                    .distinct()
                    .toList();
            List<String> kept = names.stream().filter(choice.known()::contains).toList();
            String variable = choice.property().toUpperCase(Locale.ROOT).replace('.', '_');
            String known = String.join(", ", choice.known());
            names.stream()
                    .filter(name -> !kept.contains(name))
                    .forEach(name -> LOG.warn("{}: '{}' is ignored. Wakeline has {}", variable, name, known));
            if (!names.isEmpty()) {
                replaced.put(choice.property(), kept.isEmpty() ? choice.fallback() : String.join(",", kept));
            }
        }
        return replaced;
    }
}
