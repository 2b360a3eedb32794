package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.rig.Goals;
import io.wakeline.loadtest.rig.MedianAndRange;
import io.wakeline.loadtest.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Compares the slow end of response times at a rate that no contender is saturated by. */
@Command(name = "latency", description = "Measures p99 at a fixed arrival rate, beside nginx, HAProxy and Traefik.")
public final class LatencyBenchmark implements Callable<Integer> {
    private static final Pattern TALLY = Pattern.compile("(\\d+) requests, (\\d+) failed");
    private static final Pattern P99 = Pattern.compile("p99 ([0-9.]+) ms");

    @Mixin
    InterleavedRuns runs = new InterleavedRuns();

    @Mixin
    ProxySelection selection = new ProxySelection();

    @Option(names = "--rate", description = "Requests a second.")
    int rate = 10_000;

    private record Paced(int rate) implements LoadGenerator {
        @Override
        public List<String> command(Rig rig, RunningServer server, Duration duration) {
            return Rig.java(
                    FixedRate.class,
                    String.valueOf(server.url().getPort()),
                    String.valueOf(rate),
                    String.valueOf(duration.toSeconds()));
        }

        @Override
        public Tally read(String output) {
            return LoadGenerator.find(TALLY, output);
        }
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Rig rig = Rig.open()) {
            List<LoadTarget> targets = selection.open(rig);
            runs.warmUp(targets, Scenario.SMALL.client);
            runs.warmUp(targets, new Paced(rate));
            Map<String, MedianAndRange> times = runs.take(targets, this::p99);
            runs.print("p99 in ms at " + rate + " requests a second", times, "%.2f");
            Goals goals = new Goals();
            double ours = InterleavedRuns.median(times, WakelineProxy.USUAL);
            selection
                    .medians(times, ProxySelection.Peer.NGINX)
                    .forEach(theirs -> goals.atMost("p99 above nginx's, in ms", ours - theirs, 1));
            return goals.finish();
        }
    }

    private double p99(LoadTarget target, String label, Duration length) throws IOException, InterruptedException {
        String output = new Paced(rate)
                .run(target.rig(), target.clientPin(), target.server(), length)
                .output();
        System.out.printf("%-9s %-12s %s", label, target.name(), output);
        return Double.parseDouble(
                P99.matcher(output).results().findFirst().orElseThrow().group(1));
    }
}
