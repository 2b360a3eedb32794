package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.Goals;
import io.wakeline.loadtest.harness.MedianAndRange;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Gives every proxy the same loads in turns, and compares Wakeline with the others. */
@Command(name = "cpu", description = "Measures requests for each CPU second, beside nginx, HAProxy and Traefik.")
public final class CpuBenchmark implements Callable<Integer> {
    private static final double TIMES_TRAEFIK = 2.5;
    private static final double RESIDENT_MEGABYTES = 144;

    @Mixin
    InterleavedRuns runs = new InterleavedRuns();

    @Mixin
    ProxySelection selection = new ProxySelection();

    @Option(names = "--loads", split = ",", description = "Any of ${COMPLETION-CANDIDATES}.")
    List<Scenario> loads = List.of(Scenario.values());

    @Option(names = "--chart", paramLabel = "FILE", description = "Draw the results as SVG.")
    @Nullable
    Path chart;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Map<String, Map<String, MedianAndRange>> results = new LinkedHashMap<>();
        Goals goals = new Goals();
        for (Setup setup : loads.stream().map(load -> load.setup).distinct().toList()) {
            try (TestHarness harness = TestHarness.open()) {
                List<LoadTarget> targets = selection.open(harness, setup);
                for (Scenario load :
                        loads.stream().filter(one -> one.setup == setup).toList()) {
                    System.out.println("\n" + load.description);
                    Map<String, MedianAndRange> rates = runs.rates(targets, load.client);
                    results.put(load.description, rates);
                    checkGoals(load, rates, goals);
                }
                long peak = targets.get(targets.size() - 1).server().process().memory("VmHWM");
                goals.atMost(setup + ", Wakeline's peak resident MB", peak / 1e6, RESIDENT_MEGABYTES);
            }
        }
        if (chart != null) {
            Files.writeString(chart, Chart.of(results));
        }
        return goals.finish();
    }

    private void checkGoals(Scenario load, Map<String, MedianAndRange> rates, Goals goals) {
        double ours = InterleavedRuns.median(rates, WakelineProxy.DEFAULT);
        selection
                .medians(rates, ProxySelection.OtherProxy.NGINX, ProxySelection.OtherProxy.HAPROXY)
                .max()
                .ifPresent(best ->
                        goals.atLeast(load + ", share of the better of nginx and HAProxy", ours / best, load.goal));
        if (load == Scenario.SMALL) {
            selection
                    .medians(rates, ProxySelection.OtherProxy.TRAEFIK)
                    .forEach(theirs -> goals.atLeast(load + ", times Traefik", ours / theirs, TIMES_TRAEFIK));
        }
    }
}
