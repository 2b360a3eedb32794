package io.wakeline.loadtest.simulation;

import io.wakeline.loadtest.app.FixedLatencyApp;
import io.wakeline.loadtest.harness.AppControl;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs {@link TimeoutsSimulation}. Its own apps take turns: one never listens, and the next never answers. */
@Command(
        name = "timeouts",
        description = "Loads apps that do not answer: each request must get 504 at its own timeout.")
public final class TimeoutsCommand implements Callable<Integer> {
    @Mixin
    TargetOptions target = new TargetOptions();

    @Option(
            names = "--timeouts",
            split = ",",
            paramLabel = "HOST=SECONDS",
            description = "Each app's host and timeout.")
    Map<String, Integer> timeouts = new TreeMap<>(Map.of("a.test", 1, "b.test", 2, "c.test", 3, "d.test", 4));

    @Option(names = "--rate", description = "Requests a second for each app.")
    int rate = 20;

    @Option(names = "--seconds", description = "Length of the load.")
    int seconds = 8;

    @Option(names = "--late", paramLabel = "MILLIS", description = "How late an answer may be.")
    int late = 750;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (TestHarness harness = TestHarness.open()) {
            URI url = target.url != null ? target.url : start(harness).url().resolve(FixedLatencyApp.NEVER);
            String pairs = timeouts.entrySet().stream().map(Object::toString).collect(Collectors.joining(","));
            target.simulate(
                            harness,
                            TimeoutsSimulation.class,
                            url,
                            Map.of("timeouts", pairs, "rate", rate, "seconds", seconds, "late", late))
                    .finish(Duration.ofSeconds(seconds + Collections.max(timeouts.values())));
        }
        return 0;
    }

    private RunningWakeline start(TestHarness harness) throws IOException, InterruptedException {
        AppControl app = new AppControl(harness);
        Map<String, Map<String, Object>> apps = new HashMap<>();
        timeouts.forEach((host, timeout) -> apps.put(
                "app-" + apps.size(),
                Map.of(
                        "hosts",
                        host,
                        "timeout",
                        timeout,
                        "command",
                        apps.size() % 2 == 0 ? app.command() : app.command(FixedLatencyApp.class))));
        return RunningWakeline.start(harness, List.of(), apps);
    }
}
