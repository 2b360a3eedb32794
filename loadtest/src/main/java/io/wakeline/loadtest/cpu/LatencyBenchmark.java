package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.Goals;
import io.wakeline.loadtest.harness.MedianAndRange;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Compares the slow end of response times at a rate that no proxy is saturated by. */
@Command(name = "latency", description = "Measures p99 at a fixed arrival rate, beside nginx, HAProxy and Traefik.")
public final class LatencyBenchmark implements Callable<Integer> {
    private static final Pattern COUNTS = Pattern.compile("(\\d+) requests, (\\d+) failed");
    private static final Pattern P99 = Pattern.compile("p99 ([0-9.]+) ms");

    @Mixin
    InterleavedRuns runs = new InterleavedRuns();

    @Mixin
    ProxySelection selection = new ProxySelection();

    @Option(names = "--rate", description = "Requests a second.")
    int rate = 10_000;

    private record Paced(int rate) implements LoadGenerator {
        @Override
        public List<String> command(TestHarness harness, RunningServer server, Duration duration) {
            return TestHarness.java(
                    FixedRateClient.class,
                    String.valueOf(server.url().getPort()),
                    String.valueOf(rate),
                    String.valueOf(duration.toSeconds()));
        }

        @Override
        public RequestCounts read(String output) {
            return LoadGenerator.find(COUNTS, output);
        }
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (TestHarness harness = TestHarness.open()) {
            List<LoadTarget> targets = selection.open(harness);
            runs.warmUp(targets, Scenario.SMALL.client);
            runs.warmUp(targets, new Paced(rate));
            Map<String, MedianAndRange> times = runs.measure(targets, this::p99);
            runs.print("p99 in ms at " + rate + " requests a second", times, "%.2f");
            Goals goals = new Goals();
            double ours = InterleavedRuns.median(times, WakelineProxy.DEFAULT);
            selection
                    .medians(times, ProxySelection.OtherProxy.NGINX)
                    .forEach(theirs -> goals.atMost("p99 above nginx's, in ms", ours - theirs, 1));
            return goals.finish();
        }
    }

    private double p99(LoadTarget target, String label, Duration length) throws IOException, InterruptedException {
        String output = new Paced(rate)
                .run(target.harness(), target.clientPin(), target.server(), length)
                .output();
        System.out.printf("%-9s %-12s %s", label, target.name(), output);
        return Double.parseDouble(
                P99.matcher(output).results().findFirst().orElseThrow().group(1));
    }
}
