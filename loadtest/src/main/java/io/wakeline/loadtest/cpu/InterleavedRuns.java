package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.MedianAndRange;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Option;

/** Gives several proxies the same load in turns. Its options are those of every benchmark that compares them. */
final class InterleavedRuns {
    /** One measurement of one proxy. */
    interface Measurement {
        double run(LoadTarget target, String label, Duration length) throws IOException, InterruptedException;
    }

    @Option(names = "--rounds", description = "Measured rounds for each proxy.")
    int rounds = 15;

    @Option(names = "--duration", paramLabel = "SECONDS", description = "Length of a round.")
    int duration = 1;

    @Option(names = "--max-warm-up", paramLabel = "SECONDS", description = "Longest warm-up for each proxy.")
    int maxWarmUp = 60;

    @Option(names = "--min-warm-up", paramLabel = "SECONDS", description = "Shortest warm-up for a proxy with a JIT.")
    int minWarmUp = 1;

    /** Requests for each CPU second, by the proxies' names. */
    Map<String, MedianAndRange> rates(List<LoadTarget> targets, LoadGenerator client)
            throws IOException, InterruptedException {
        warmUp(targets, client);
        Map<String, MedianAndRange> rates = measure(
                targets,
                (target, label, length) -> target.run(label, client, length).perCpuSecond());
        print("Requests for each CPU second", rates, "%,.0f");
        return rates;
    }

    void warmUp(List<LoadTarget> targets, LoadGenerator client) throws IOException, InterruptedException {
        for (LoadTarget target : targets) {
            WarmUp.run(target, client, minWarmUp, maxWarmUp);
        }
    }

    Map<String, MedianAndRange> measure(List<LoadTarget> targets, Measurement measurement)
            throws IOException, InterruptedException {
        List<LoadTarget> order = new ArrayList<>(targets);
        Map<String, List<Double>> samples = new LinkedHashMap<>();
        for (int number = 1; number <= rounds; number++) {
            for (LoadTarget target : order) {
                samples.computeIfAbsent(target.name(), name -> new ArrayList<>())
                        .add(measurement.run(target, "round " + number, Duration.ofSeconds(duration)));
            }
            Collections.rotate(order, 1); // So that a machine that slows down or speeds up favours nobody.
        }
        Map<String, MedianAndRange> results = new LinkedHashMap<>();
        samples.forEach((name, some) -> results.put(name, MedianAndRange.of(some)));
        return results;
    }

    void print(String what, Map<String, MedianAndRange> results, String format) {
        System.out.println("\n" + what + ", median (range) of " + rounds + " rounds of " + duration + " s");
        results.forEach((name, summary) -> System.out.printf("%-12s %s%n", name, summary.format(format)));
    }

    static double median(Map<String, MedianAndRange> results, ProxyUnderTest of) {
        return Objects.requireNonNull(results.get(of.name())).median();
    }
}
