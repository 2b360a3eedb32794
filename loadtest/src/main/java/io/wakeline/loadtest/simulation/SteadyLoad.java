package io.wakeline.loadtest.simulation;

import io.wakeline.loadtest.app.WorkingApp;
import io.wakeline.loadtest.rig.AppControl;
import io.wakeline.loadtest.rig.ChildProcess;
import io.wakeline.loadtest.rig.Failure;
import io.wakeline.loadtest.rig.Rig;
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
    Target target = new Target();

    @Option(names = "--rate", description = "POSTs a second.")
    int rate = 200;

    @Option(names = "--seconds", description = "Length of the load.")
    int seconds = 20;

    void run(Rig rig, String title, URI url, Event event) throws IOException, InterruptedException {
        GatlingRun gatling = target.simulate(
                rig, SteadySimulation.class, url, Map.of("title", title, "rate", rate, "seconds", seconds));
        gatling.process()
                .await("the load's start", () -> gatling.process().output().contains(" started..."));
        long began = System.nanoTime();
        Thread.sleep(seconds * 1000L / 3);
        event.happen();
        boolean underLoad =
                System.nanoTime() - began < Duration.ofSeconds(seconds).toNanos();
        gatling.finish(Duration.ofSeconds(seconds));
        if (!underLoad) {
            throw new Failure("the load ended before the action did; raise --seconds");
        }
    }

    /** An event that is a command for the shell. */
    static Event command(Rig rig, String action) {
        return () -> {
            ChildProcess child = rig.start("the action", List.of("sh", "-c", action));
            if (child.awaitExit(Duration.ZERO) != 0) {
                throw child.failure("the action failed");
            }
        };
    }

    /** One instance of a {@link WorkingApp}, for every host. Another version is another edition of it. */
    static Map<String, Map<String, Object>> app(AppControl app, int version) {
        return Map.of(
                "working",
                Map.of("hosts", "*", "command", app.command(WorkingApp.class), "env", Map.of("VERSION", version)));
    }
}
