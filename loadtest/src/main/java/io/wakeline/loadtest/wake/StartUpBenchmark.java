package io.wakeline.loadtest.wake;

import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.Goals;
import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.MedianAndRange;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import io.wakeline.loadtest.harness.TimedResponse;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times Wakeline's own start. The app is already running, so that its start is not in the figure. */
@Command(name = "start-up", description = "Measures the time from calling the launcher to the first proxied answer.")
public final class StartUpBenchmark implements Callable<Integer> {
    @Option(names = "--starts", description = "Starts to measure.")
    int starts = 7;

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Double> seconds = new ArrayList<>();
        try (EmptyAnswerApp app = new EmptyAnswerApp()) {
            for (int i = 0; i < starts; i++) {
                seconds.add(once(app.url()));
            }
        }
        MedianAndRange summary = MedianAndRange.of(seconds);
        System.out.println("Seconds, median (range) of " + starts + " starts: " + summary.format("%.2f"));
        Goals goals = new Goals();
        goals.atMost("Seconds to the first answer", summary.median(), 1);
        return goals.finish();
    }

    private static double once(URI backend) throws IOException, InterruptedException {
        try (TestHarness harness = TestHarness.open()) {
            int port = Loopback.freePort();
            Path file = RunningWakeline.write(
                    harness.folder().resolve("wakeline.yaml"), Map.of("app", RunningWakeline.alreadyRunning(backend)));
            Instant called = Instant.now();
            ChildProcess wakeline = RunningWakeline.launch(harness, List.of(), file, port);
            wakeline.await("its port", () -> Loopback.accepts(port));
            TimedResponse answer = TimedResponse.get(Loopback.url(port));
            if (answer.status() != EmptyAnswerApp.STATUS) {
                throw wakeline.failure("the first answer was " + answer);
            }
            return Duration.between(called, answer.arrived()).toNanos() / 1e9;
        }
    }
}
