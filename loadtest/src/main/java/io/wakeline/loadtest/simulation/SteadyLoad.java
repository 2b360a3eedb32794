package io.wakeline.loadtest.simulation;

import io.wakeline.loadtest.app.FixedLatencyApp;
import io.wakeline.loadtest.harness.AppControl;
import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.LoadTestFailure;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a load at a fixed rate, and the run of it with something done in its course. */
final class SteadyLoad {
    /** What happens a third of the way through. */
    interface Event {
        void happen() throws IOException, InterruptedException;
    }

    @Mixin
    TargetOptions target = new TargetOptions();

    @Option(names = "--rate", description = "POSTs a second.")
    int rate = 200;

    @Option(names = "--seconds", description = "Length of the load.")
    int seconds = 20;

    void run(TestHarness harness, String title, URI url, Event event) throws IOException, InterruptedException {
        GatlingRun gatling = target.simulate(
                harness, SteadySimulation.class, url, Map.of("title", title, "rate", rate, "seconds", seconds));
        gatling.process()
                .await("the load's start", () -> gatling.process().output().contains(" started..."));
        long began = System.nanoTime();
        Thread.sleep(seconds * 1000L / 3);
        event.happen();
        boolean underLoad =
                System.nanoTime() - began < Duration.ofSeconds(seconds).toNanos();
        gatling.finish(Duration.ofSeconds(seconds));
        if (!underLoad) {
            throw new LoadTestFailure("the load ended before the action did; raise --seconds");
        }
    }

    /** An event that is a command for the shell. */
    static Event command(TestHarness harness, String action) {
        return () -> {
            ChildProcess child = harness.start("the action", List.of("sh", "-c", action));
            if (child.awaitExit(Duration.ZERO) != 0) {
                throw child.failure("the action failed");
            }
        };
    }

    /** One instance of a {@link FixedLatencyApp}, for every host. Another version is another generation of it. */
    static Map<String, Map<String, Object>> app(AppControl app, int version) {
        return Map.of(
                "working",
                Map.of("hosts", "*", "command", app.command(FixedLatencyApp.class), "env", Map.of("VERSION", version)));
    }
}
