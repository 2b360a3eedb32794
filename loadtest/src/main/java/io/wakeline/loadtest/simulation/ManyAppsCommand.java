package io.wakeline.loadtest.simulation;

import io.wakeline.loadtest.app.FixedLatencyApp;
import io.wakeline.loadtest.harness.AppControl;
import io.wakeline.loadtest.harness.LoadTestFailure;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs {@link ManyAppsSimulation}, and checks that each app started once. */
@Command(name = "many-apps", description = "Wakes many apps at once: all requests must get 200, from one start each.")
public final class ManyAppsCommand implements Callable<Integer> {
    @Mixin
    TargetOptions target = new TargetOptions();

    @Option(names = "--apps", description = "Sleeping apps.")
    int apps = 30;

    @Option(names = "--requests", description = "Requests for each.")
    int requests = 10;

    @Option(names = "--hosts", description = "Their hosts. {n} counts from 0.")
    String hosts = "app-{n}.test";

    static String host(String pattern, long number) {
        return pattern.replace("{n}", String.valueOf(number));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (TestHarness harness = TestHarness.open()) {
            AppControl app = new AppControl(harness);
            Map<String, Map<String, Object>> settings = IntStream.range(0, apps)
                    .boxed()
                    .collect(Collectors.toMap(
                            i -> "app-" + i,
                            i -> Map.of("hosts", host(hosts, i), "command", app.command(FixedLatencyApp.class))));
            URI url = target.url != null
                    ? target.url
                    : RunningWakeline.start(harness, List.of(), settings).url();
            target.simulate(
                            harness,
                            ManyAppsSimulation.class,
                            url,
                            Map.of("apps", apps, "requests", requests, "hosts", hosts))
                    .finish(Duration.ofMinutes(1));
            if (target.url == null && app.starts() != apps) {
                throw new LoadTestFailure(apps + " apps made " + app.starts() + " starts");
            }
        }
        return 0;
    }
}
