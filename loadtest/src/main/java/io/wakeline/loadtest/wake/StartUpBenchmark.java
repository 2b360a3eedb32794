package io.wakeline.loadtest.wake;

import com.sun.net.httpserver.HttpServer;
import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.Goals;
import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.MedianAndRange;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import io.wakeline.loadtest.harness.TimedResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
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
        HttpServer app = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        app.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(204, -1);
            }
        });
        app.start();
        URI backend = Loopback.url(app.getAddress().getPort());
        TimedResponse.get(backend); // Loads the client's and the app's classes.
        List<Double> seconds = new ArrayList<>();
        for (int i = 0; i < starts; i++) {
            seconds.add(once(backend));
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
            if (answer.status() != 204) {
                throw wakeline.failure("the first answer was " + answer);
            }
            return Duration.between(called, answer.arrived()).toNanos() / 1e9;
        }
    }
}
