package io.wakeline.loadtest.wake;

import io.wakeline.loadtest.harness.AppControl;
import io.wakeline.loadtest.harness.LoadTestFailure;
import io.wakeline.loadtest.harness.MedianAndRange;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import io.wakeline.loadtest.harness.TimedResponse;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** App and client both read the wall clock, the only one that Java promises to be the same in two processes. */
@Command(name = "wake-latency", description = "Measures the time from an app's port opening to the held answer.")
public final class WakeLatencyBenchmark implements Callable<Integer> {
    private static final String APP = "sleeping";

    @Option(names = "--starts", description = "Cold starts to measure.")
    int starts = 15;

    @Option(names = "--goal", paramLabel = "MS", description = "Fail if the median is above this.")
    double goal = 5;

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Double> millis = new ArrayList<>();
        try (TestHarness harness = TestHarness.open()) {
            AppControl app = new AppControl(harness);
            app.allowListening();
            Map<String, Object> settings = Map.of("hosts", "*", "command", app.command(), "sleep-after", "1s");
            RunningWakeline wakeline = RunningWakeline.start(harness, List.of(), Map.of(APP, settings));
            for (int start = 1; start <= starts; start++) {
                double latency = coldStart(wakeline).toNanos() / 1e6;
                System.out.printf("start %2d  %6.1f ms%n", start, latency);
                millis.add(latency);
            }
        }
        MedianAndRange summary = MedianAndRange.of(millis);
        System.out.println("\nPort open to answer, ms, median (range): " + summary.format("%.1f") + "; goal " + goal);
        if (summary.median() > goal) {
            throw new LoadTestFailure("the median is above the goal of " + goal + " ms");
        }
        return 0;
    }

    private static Duration coldStart(RunningWakeline wakeline) throws IOException, InterruptedException {
        wakeline.process()
                .await(
                        "the app being asleep",
                        () -> wakeline.status(APP).path("state").asText().equals("asleep"));
        Instant sent = Instant.now();
        TimedResponse answer = TimedResponse.get(wakeline.url());
        if (answer.status() != 200) {
            throw wakeline.process().failure("the held request got " + answer.status() + ": " + answer.body());
        }
        Instant opened = Instant.parse(answer.body());
        if (opened.isBefore(sent)) {
            throw wakeline.process().failure("the app was reported asleep, but its port was already open");
        }
        return Duration.between(opened, answer.arrived());
    }
}
