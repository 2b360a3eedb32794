package io.wakeline.loadtest.simulation;

import io.gatling.javaapi.core.Simulation;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that aim a simulation at a Wakeline that is already running. */
final class TargetOptions {
    @Option(names = "--url", description = "Use a Wakeline that is already running. Only the answers are checked.")
    @Nullable
    URI url;

    @Option(names = "--host", description = "The Host header, if not that of the URL.")
    @Nullable
    String host;

    /** Starts a simulation against {@code address}. The values are what it reads with {@link SimulationParameters}. */
    GatlingRun simulate(TestHarness harness, Class<? extends Simulation> simulation, URI address, Map<String, ?> values)
            throws IOException {
        Map<String, String> properties = new HashMap<>();
        values.forEach((name, value) -> properties.put(SimulationParameters.PREFIX + name, String.valueOf(value)));
        properties.put(SimulationParameters.PREFIX + "url", address.toString());
        properties.put(SimulationParameters.PREFIX + "host", Objects.requireNonNullElse(host, ""));
        return GatlingRun.start(harness, simulation, properties);
    }
}
