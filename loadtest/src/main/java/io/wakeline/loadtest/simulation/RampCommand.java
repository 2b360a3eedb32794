package io.wakeline.loadtest.simulation;

import io.wakeline.loadtest.app.FixedLatencyApp;
import io.wakeline.loadtest.harness.AppControl;
import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs {@link RampSimulation}, and checks that the app's processes follow the load. */
@Command(name = "ramp", description = "Raises and lowers the load: instances must go 0, N, 0, and no request may fail.")
public final class RampCommand implements Callable<Integer> {
    private static final String APP = "working";
    private static final int STAGES = 4;

    @Option(names = "--peak", description = "Requests a second at the top.")
    int peak = 100;

    @Option(names = "--instances", description = "Instances that the top should need.")
    int instances = 4;

    @Option(names = "--seconds", description = "Length of each stage: rise, top, fall and trickle.")
    int seconds = 15;

    @Mixin
    TargetOptions target = new TargetOptions();

    /** The number of ready instances, each time that it changed. */
    private final List<Integer> sizes = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (TestHarness harness = TestHarness.open()) {
            if (target.url != null) {
                simulate(harness, target.url).finish(Duration.ofSeconds((long) STAGES * seconds));
                return 0;
            }
            AppControl app = new AppControl(harness);
            RunningWakeline wakeline = RunningWakeline.start(harness, List.of(), Map.of(APP, settings(app)));
            sample(wakeline);
            GatlingRun gatling = simulate(harness, wakeline.url());
            long end = System.nanoTime()
                    + Duration.ofSeconds((long) STAGES * seconds).plusMinutes(1).toNanos();
            while (gatling.process().isAlive() && System.nanoTime() - end < 0) {
                sample(wakeline);
                Thread.sleep(250);
            }
            gatling.finish(Duration.ZERO);
            wakeline.process().await("the app's sleep", () -> sample(wakeline) == 0 && app.living() == 0);
            System.out.println("Ready instances: " + sizes + ", from " + app.starts() + " starts. No request failed.");
            check(wakeline.process());
        }
        return 0;
    }

    private GatlingRun simulate(TestHarness harness, URI url) throws IOException {
        return target.simulate(harness, RampSimulation.class, url, Map.of("peak", peak, "seconds", seconds));
    }

    private Map<String, Object> settings(AppControl app) {
        // Half an instance to spare, so that the proxy's own share of the time does not ask for one more.
        double each = peak * (FixedLatencyApp.SERVICE_MILLIS / 1000.0) / (instances - 0.5);
        return Map.of(
                "hosts",
                "*",
                "command",
                app.command(FixedLatencyApp.class),
                "target",
                each,
                "max-scale",
                2 * instances,
                "window",
                Math.max(1, seconds / 3),
                "sleep-after",
                "5s");
    }

    private int sample(RunningWakeline wakeline) throws IOException {
        int ready = wakeline.status(APP).required("ready").asInt();
        if (sizes.isEmpty() || sizes.get(sizes.size() - 1) != ready) {
            sizes.add(ready);
        }
        return ready;
    }

    private void check(ChildProcess wakeline) throws IOException {
        if (Collections.max(sizes) < instances) {
            throw wakeline.failure("the app never had " + instances + " ready instances");
        }
        if (sizes.get(0) != 0 || Collections.frequency(sizes, 0) != 2) {
            throw wakeline.failure("the app should be at zero before and after the load, and only then");
        }
        if (sizes.get(sizes.size() - 2) != 1) {
            throw wakeline.failure("the app was not lowered to one instance before it slept");
        }
    }
}
