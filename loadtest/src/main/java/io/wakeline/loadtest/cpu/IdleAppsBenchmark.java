package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.Goals;
import io.wakeline.loadtest.harness.MedianAndRange;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What apps that get no request cost the one that does, and an idle Wakeline. */
@Command(name = "apps", description = "Compares a Wakeline that has many apps with one that has one.")
public final class IdleAppsBenchmark implements Callable<Integer> {
    @Mixin
    InterleavedRuns runs = new InterleavedRuns();

    @Option(names = "--apps", description = "Apps to configure.")
    int apps = 10_000;

    @Option(names = "--idle", paramLabel = "SECONDS", description = "How long to watch it idle.")
    int idle = 20;

    @Override
    public Integer call() throws IOException, InterruptedException {
        CorePinning cores = CorePinning.available();
        try (TestHarness harness = TestHarness.open()) {
            RunningServer backend = Nginx.backend(harness, cores.onLoadCore());
            LoadTarget one = LoadTarget.open(
                    new WakelineProxy("1 app", 1, 0), backend, harness, cores.onProxyCore(), cores.onLoadCore());
            LoadTarget many = LoadTarget.open(
                    new WakelineProxy(apps + " apps", 1, apps - 1),
                    backend,
                    harness,
                    cores.onProxyCore(),
                    cores.onLoadCore());
            Map<String, MedianAndRange> rates = runs.rates(List.of(one, many), Scenario.SMALL.client);
            Goals goals = new Goals();
            goals.atLeast(
                    "Share of the one-app rate",
                    InterleavedRuns.median(rates, many.proxy()) / InterleavedRuns.median(rates, one.proxy()),
                    0.95);

            Duration before = many.server().process().cpuTime();
            Thread.sleep(idle * 1000L);
            goals.atMost(
                    "Idle CPU, in percent of a core",
                    many.server().process().cpuTime().minus(before).toMillis() / (10.0 * idle),
                    2);
            return goals.finish();
        }
    }
}
