package io.wakeline.loadtest.wake;

import io.wakeline.loadtest.harness.AppControl;
import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.Goals;
import io.wakeline.loadtest.harness.LoadTestFailure;
import io.wakeline.loadtest.harness.MedianAndRange;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import io.wakeline.loadtest.harness.TimedResponse;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Each round times a request to a paused app, and then what it is compared with. No round is left out as a warm-up. */
@Command(name = "resume-latency", description = "Measures what a paused app adds to a request.")
public final class ResumeLatencyBenchmark implements Callable<Integer> {
    private interface Timed {
        void run() throws IOException;
    }

    private static final String APP = "resume-latency";
    private static final String BARE = APP + "-bare";

    /** Long enough for the threads to fall asleep, as they have before a resume, and too short for the next pause. */
    private static final long REST_MILLIS = 400;

    @Option(names = "--rounds", description = "Resumes to measure.")
    int rounds = 21;

    @Option(
            names = "--docker",
            description = "Compare a container with a bare unpause call. Run it under deploy/local-docker.")
    boolean docker;

    private final List<Double> paused = new ArrayList<>();
    private final List<Double> compared = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (TestHarness harness = TestHarness.open()) {
            if (docker) {
                measureContainer(harness);
            } else {
                measureProcess(harness);
            }
        }
        String other = docker ? "A bare unpause call" : "A request to the awake app";
        System.out.printf(
                "A request to the paused app, ms, median (range): %s; the first took %.1f%n",
                MedianAndRange.of(paused).format("%.1f"), paused.get(0));
        System.out.println(other + ": " + MedianAndRange.of(compared).format("%.1f"));
        Goals goals = new Goals();
        goals.atMost(
                "The difference of the medians, ms",
                MedianAndRange.of(paused).median() - MedianAndRange.of(compared).median(),
                docker ? 10 : 5);
        return goals.finish();
    }

    private void measureProcess(TestHarness harness) throws IOException, InterruptedException {
        AppControl app = new AppControl(harness);
        app.allowListening();
        RunningWakeline wakeline = RunningWakeline.start(
                harness, List.of(), Map.of(APP, Map.of("hosts", "*", "command", app.command(), "pause-after", "1s")));
        measure(wakeline, () -> {}, () -> get(wakeline));
        if (app.starts() != 1) {
            throw new LoadTestFailure("the app was started " + app.starts() + " times");
        }
    }

    private void measureContainer(TestHarness harness) throws IOException, InterruptedException {
        if (System.getenv("DOCKERD_PID") == null) {
            throw new LoadTestFailure("run it as: deploy/local-docker run loadtest/run resume-latency --docker");
        }
        for (String name : List.of(APP, BARE)) {
            ChildProcess run = harness.start(
                    "docker",
                    List.of(
                            "docker",
                            "run",
                            "--detach",
                            "--init",
                            "--name",
                            name,
                            "--label=wakeline.enabled=" + name.equals(APP),
                            "--label=wakeline.hosts=*",
                            "--label=wakeline.port=8000",
                            "--label=wakeline.pause-after=1s",
                            "busybox:1.37",
                            "sh",
                            "-c",
                            "echo hello > /index.html; exec httpd -f -p 8000 -h /"));
            if (run.awaitExit(Duration.ZERO) != 0) {
                throw run.failure("cannot start " + name);
            }
        }
        try (SocketChannel engine = SocketChannel.open(UnixDomainSocketAddress.of(
                System.getenv().getOrDefault("DOCKER_HOST", "").replace("unix://", "")))) {
            measure(RunningWakeline.startOnDocker(harness), () -> call(engine, "pause"), () -> call(engine, "unpause"));
        }
    }

    private void measure(RunningWakeline wakeline, Timed prepare, Timed comparison)
            throws IOException, InterruptedException {
        get(wakeline);
        for (int round = 0; round < rounds; round++) {
            prepare.run();
            wakeline.process()
                    .await(
                            "the app being paused",
                            () -> wakeline.status(APP).path("state").asText().equals("paused"));
            paused.add(millisAfterRest(() -> get(wakeline)));
            compared.add(millisAfterRest(comparison));
        }
    }

    private static double millisAfterRest(Timed work) throws IOException, InterruptedException {
        Thread.sleep(REST_MILLIS);
        long began = System.nanoTime();
        work.run();
        return (System.nanoTime() - began) / 1e6;
    }

    private static void get(RunningWakeline wakeline) throws IOException {
        TimedResponse answer = TimedResponse.get(wakeline.url());
        if (answer.status() != 200) {
            throw wakeline.process().failure("a request got " + answer.status() + ": " + answer.body());
        }
    }

    /** The answer is a head alone, which the engine writes at once. */
    private static void call(SocketChannel engine, String action) throws IOException {
        engine.write(StandardCharsets.US_ASCII.encode(
                "POST /containers/" + BARE + "/" + action + " HTTP/1.1\r\nHost: docker\r\nContent-Length: 0\r\n\r\n"));
        ByteBuffer bytes = ByteBuffer.allocate(4096);
        engine.read(bytes);
        String answer = StandardCharsets.US_ASCII.decode(bytes.flip()).toString();
        if (!answer.startsWith("HTTP/1.1 204")) {
            throw new LoadTestFailure("the engine answers " + action + " with " + answer);
        }
    }
}
