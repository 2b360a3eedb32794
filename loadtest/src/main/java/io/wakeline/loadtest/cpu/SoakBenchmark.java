package io.wakeline.loadtest.cpu;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.loadtest.app.FixedLatencyApp;
import io.wakeline.loadtest.harness.AppControl;
import io.wakeline.loadtest.harness.Goals;
import io.wakeline.loadtest.harness.MedianAndRange;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Watches resident memory through many cycles of full load, a wake, clients that leave, and a sleep. */
@Command(name = "soak", description = "Measures resident memory over a long run with load, wakes and aborts.")
public final class SoakBenchmark implements Callable<Integer> {
    private static final String SLEEPING_APP = "sleeping";
    private static final int ABORTS = 200;
    private static final Duration BURST = Duration.ofSeconds(1);

    @Option(names = "--seconds", description = "Length of the run.")
    int seconds = 600;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (TestHarness harness = TestHarness.open()) {
            AppControl app = new AppControl(harness);
            RunningWakeline wakeline = RunningWakeline.start(
                    harness,
                    List.of(),
                    Map.of(
                            "backend",
                            RunningWakeline.alreadyRunning(
                                    Nginx.backend(harness, List.of()).url()),
                            SLEEPING_APP,
                            Map.of(
                                    "hosts",
                                    SLEEPING_APP,
                                    "command",
                                    app.command(FixedLatencyApp.class),
                                    "sleep-after",
                                    "1s",
                                    "window",
                                    "1s")));
            RunningServer proxy = new RunningServer(wakeline.process(), wakeline.url());
            List<Double> megabytes = new ArrayList<>();
            long requests = 0;
            long end = System.nanoTime() + Duration.ofSeconds(seconds).toNanos();
            while (System.nanoTime() - end < 0 || megabytes.size() < 5) {
                abort(wakeline, "held");
                wakeline.process()
                        .await(
                                "the wake",
                                () -> wakeline.status(SLEEPING_APP)
                                                .path("ready")
                                                .asInt()
                                        > 0);
                abort(wakeline, "inFlight");
                for (Scenario load : List.of(Scenario.SMALL, Scenario.HTTP2, Scenario.LARGE, Scenario.CONNECT)) {
                    requests += load.client
                            .read(load.client
                                    .run(harness, List.of(), proxy, BURST)
                                    .output())
                            .requests();
                }
                wakeline.process().await("the sleep", () -> app.living() == 0);
                megabytes.add(wakeline.process().memory("VmRSS") / 1e6);
            }
            System.out.printf(
                    "%,d requests, %d wakes, %,d aborts%n", requests, app.starts(), 2 * ABORTS * megabytes.size());
            List<Double> fifths = IntStream.range(0, 5)
                    .mapToObj(i -> MedianAndRange.of(
                                    megabytes.subList(megabytes.size() * i / 5, megabytes.size() * (i + 1) / 5))
                            .median())
                    .toList();
            System.out.println("Median resident MB in each fifth of the run: "
                    + fifths.stream().map(Math::round).toList());
            Goals goals = new Goals();
            goals.atMost("Peak resident MB", wakeline.process().memory("VmHWM") / 1e6, 150);
            goals.atMost("The last fifth over the third", fifths.get(4) / fifths.get(2), 1.03);
            return goals.finish();
        }
    }

    /** Sends half of many POSTs, and resets them once the status counts some under that name. */
    private static void abort(RunningWakeline wakeline, String count) throws IOException, InterruptedException {
        List<Socket> sockets = new ArrayList<>();
        for (int i = 0; i < ABORTS; i++) {
            Socket socket = new Socket(wakeline.url().getHost(), wakeline.url().getPort());
            sockets.add(socket);
            socket.setSoLinger(true, 0);
            socket.getOutputStream()
                    .write(("POST / HTTP/1.1\r\nHost: " + SLEEPING_APP + "\r\nContent-Length: 8\r\n\r\nhalf")
                            .getBytes(US_ASCII));
        }
        // A quick start can turn held requests into forwarded ones before the status is read.
        wakeline.process().await("requests " + count, () -> {
            JsonNode status = wakeline.status(SLEEPING_APP);
            return status.path(count).asInt() > 0 || status.path("inFlight").asInt() > 0;
        });
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
