package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.Goals;
import io.wakeline.loadtest.harness.LoadTestFailure;
import io.wakeline.loadtest.harness.MedianAndRange;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** What a new Wakeline can carry when load first meets it, on one core that its compiler has to share. */
@Command(name = "first-seconds", description = "Compares the first 2 s of load on a new Wakeline with its steady rate.")
public final class FirstSecondsBenchmark implements Callable<Integer> {
    private static final Duration FIRST = Duration.ofSeconds(2);

    @Option(names = "--starts", description = "Starts to measure.")
    int starts = 3;

    @Option(names = "--after", paramLabel = "SECONDS", description = "From the launch until the load begins.")
    int after = 10;

    @Option(names = "--load", description = "Any of SMALL, BROWSER, HTTP2, LARGE and CONNECT.")
    Scenario load = Scenario.SMALL;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (load.setup != Setup.PLAIN) {
            throw new LoadTestFailure("first-seconds does not take the load " + load);
        }
        List<Double> shares = new ArrayList<>();
        for (int i = 0; i < starts; i++) {
            shares.add(shareOfSteadyRate());
        }
        MedianAndRange summary = MedianAndRange.of(shares);
        System.out.println(
                "\nShare of the steady rate, median (range) of " + starts + " starts: " + summary.format("%.2f"));
        Goals goals = new Goals();
        goals.atLeast("The first 2 s, share of the steady rate", summary.median(), 0.5);
        return goals.finish();
    }

    private double shareOfSteadyRate() throws IOException, InterruptedException {
        CorePinning cores = CorePinning.available();
        try (TestHarness harness = TestHarness.open()) {
            RunningServer backend = Nginx.backend(harness, cores.onLoadCore());
            Instant due = Instant.now().plusSeconds(after);
            RunningServer server = WakelineProxy.DEFAULT.start(harness, cores.onProxyCore(), backend.url());
            LoadTarget target = new LoadTarget(WakelineProxy.DEFAULT, server, harness, cores.onLoadCore());
            Thread.sleep(Math.max(0, Duration.between(Instant.now(), due).toMillis()));
            double first = target.run("first", load.client, FIRST).perSecond();
            WarmUp.run(target, load.client, 1, 60);
            List<Double> steady = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                steady.add(target.run("steady", load.client, FIRST).perSecond());
            }
            return first / MedianAndRange.of(steady).median();
        }
    }
}
