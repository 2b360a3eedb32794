package io.wakeline.loadtest.simulation;

import io.wakeline.loadtest.harness.AppControl;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs {@link ColdBurstSimulation}, and checks what a client cannot see: the requests held and the app's starts. */
@Command(name = "cold-burst", description = "Sends a burst to a sleeping app: all must get 200, from one start.")
public final class ColdBurstCommand implements Callable<Integer> {
    private static final String APP = "sleeping";
    private static final Duration GATLING_REQUEST_TIMEOUT = Duration.ofMinutes(1);

    @Option(names = "--requests", description = "Concurrent requests.")
    int requests = 2000;

    @Mixin
    TargetOptions target = new TargetOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (TestHarness harness = TestHarness.open()) {
            if (target.url == null) {
                againstOwnWakeline(harness);
            } else {
                burst(harness, target.url).finish(GATLING_REQUEST_TIMEOUT);
                System.out.println(requests + " requests, all 200. Starts are not counted for a given URL.");
            }
        }
        return 0;
    }

    private void againstOwnWakeline(TestHarness harness) throws IOException, InterruptedException {
        AppControl app = new AppControl(harness);
        Map<String, Object> settings = Map.of("hosts", "*", "command", app.command(), "max-held", requests);
        RunningWakeline wakeline = RunningWakeline.start(harness, List.of(), Map.of(APP, settings));
        GatlingRun gatling = burst(harness, wakeline.url());

        // The port stays closed until the last request waits; otherwise late ones would find a warm app.
        wakeline.process()
                .await(
                        requests + " requests being held at once",
                        () -> wakeline.status(APP).path("held").asInt() == requests
                                || !gatling.process().isAlive());
        app.allowListening();
        gatling.finish(GATLING_REQUEST_TIMEOUT);

        if (app.starts() != 1) {
            throw wakeline.process().failure("the app started " + app.starts() + " times, not once");
        }
        System.out.println(requests + " requests held at once, all 200, one start.");
    }

    private GatlingRun burst(TestHarness harness, URI url) throws IOException {
        return target.simulate(harness, ColdBurstSimulation.class, url, Map.of("requests", requests));
    }
}
