package io.wakeline.loadtest.wake;

import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.Goals;
import io.wakeline.loadtest.harness.LoadTestFailure;
import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.MedianAndRange;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import io.wakeline.loadtest.harness.TimedResponse;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Times a start and a reload with many apps, beside the released build. Each ends with the first answer for a host that
 * only the file just written has.
 */
@Command(name = "reload", description = "Measures start and reload with many apps. Run deploy/build-released first.")
public final class ReloadBenchmark implements Callable<Integer> {
    private static final int GROWTH = 4;

    @Option(names = "--apps", description = "Apps to configure.")
    int apps = 10_000;

    @Option(names = "--starts", description = "Starts to measure, each with one reload.")
    int starts = 5;

    /** One build with one number of apps, and its times in seconds. */
    private record Series(String name, Path checkout, int apps, List<Double> starts, List<Double> reloads) {
        Series(String name, Path checkout, int apps) {
            this(name, checkout, apps, new ArrayList<>(), new ArrayList<>());
        }
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Path release = TestHarness.checkout().resolve("target/released");
        if (!Files.exists(release.resolve("proxy/target/wakeline.jar"))) {
            throw new LoadTestFailure("the released build is missing; run deploy/build-released");
        }
        Series released = new Series("Released", release, apps);
        Series current = new Series("Current", TestHarness.checkout(), apps);
        Series fewer = new Series("Current", TestHarness.checkout(), Math.max(1, apps / GROWTH));
        try (EmptyAnswerApp app = new EmptyAnswerApp()) {
            measure(new Series("Released", release, 1), app.url()); // Its launcher may have an archive to make.
            for (int i = 0; i < starts; i++) {
                for (Series series : List.of(released, current, fewer)) {
                    measure(series, app.url());
                }
            }
        }
        for (Series series : List.of(released, current, fewer)) {
            System.out.printf(
                    "%-8s %,7d apps: start %s s, reload %s s%n",
                    series.name(),
                    series.apps(),
                    MedianAndRange.of(series.starts()).format("%.2f"),
                    MedianAndRange.of(series.reloads()).format("%.2f"));
        }
        Goals goals = new Goals();
        goals.atMost("Start, share of the release's", ratio(current.starts(), released.starts()), 1 / 3.0);
        goals.atMost("Reload, share of the release's", ratio(current.reloads(), released.reloads()), 1 / 3.0);
        goals.atMost("Start, over that with a quarter of the apps", ratio(current.starts(), fewer.starts()), GROWTH);
        goals.atMost("Reload, over that with a quarter of the apps", ratio(current.reloads(), fewer.reloads()), GROWTH);
        return goals.finish();
    }

    private static double ratio(List<Double> these, List<Double> those) {
        return MedianAndRange.of(these).median() / MedianAndRange.of(those).median();
    }

    private static void measure(Series series, URI backend) throws IOException, InterruptedException {
        try (TestHarness harness = TestHarness.open()) {
            Map<String, Map<String, Object>> apps = new LinkedHashMap<>();
            for (int i = 1; i < series.apps(); i++) {
                apps.put("app-" + i, Map.of("hosts", "app-" + i + ".test", "command", "true"));
            }
            apps.put("first", RunningWakeline.alreadyRunning(backend));
            Path file = RunningWakeline.write(harness.folder().resolve("wakeline.yaml"), apps);
            int port = Loopback.freePort();
            Instant launched = Instant.now();
            ChildProcess wakeline = harness.start(
                    "Wakeline",
                    List.of(series.checkout().resolve("wakeline").toString(), "run", file.toString()),
                    "--listen",
                    "127.0.0.1:" + port,
                    "--admin",
                    "127.0.0.1:0");
            wakeline.await("its port", () -> Loopback.accepts(port));
            series.starts().add(secondsUntilServed(wakeline, Loopback.url(port), launched));

            Thread.sleep(3000); // So that the reload is not charged for the tail of the start.
            Map<String, Object> moved = new HashMap<>(RunningWakeline.alreadyRunning(backend));
            moved.put("hosts", "localhost");
            apps.put("first", moved);
            Path next = RunningWakeline.write(harness.folder().resolve("next.yaml"), apps);
            Instant edited = Instant.now();
            Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);

            series.reloads().add(secondsUntilServed(wakeline, URI.create("http://localhost:" + port + "/"), edited));
        }
    }

    private static double secondsUntilServed(ChildProcess wakeline, URI url, Instant since)
            throws IOException, InterruptedException {
        wakeline.await("an answer from " + url, () -> TimedResponse.get(url).status() == EmptyAnswerApp.STATUS);
        return Duration.between(since, Instant.now()).toNanos() / 1e9;
    }
}
