package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.Goals;
import io.wakeline.loadtest.harness.MedianAndRange;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** What sharing a revision's queue and meters costs. Nothing is pinned, since two loops need two cores. */
@Command(name = "loops", description = "Compares the CPU for each request on two event loops with that on one.")
public final class EventLoopsBenchmark implements Callable<Integer> {
    @Mixin
    InterleavedRuns runs = new InterleavedRuns();

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (TestHarness harness = TestHarness.open()) {
            RunningServer backend = Nginx.backend(harness, List.of());
            LoadTarget one = LoadTarget.open(new WakelineProxy("1 loop", 1, 0), backend, harness, List.of(), List.of());
            LoadTarget two =
                    LoadTarget.open(new WakelineProxy("2 loops", 2, 0), backend, harness, List.of(), List.of());
            Map<String, MedianAndRange> rates = runs.rates(List.of(one, two), Scenario.SMALL.client);
            Goals goals = new Goals();
            goals.atMost(
                    "CPU for each request, two loops over one",
                    InterleavedRuns.median(rates, one.proxy()) / InterleavedRuns.median(rates, two.proxy()),
                    1.15);
            return goals.finish();
        }
    }
}
