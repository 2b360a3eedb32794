package io.wakeline.loadtest.harness;

import java.util.List;
import java.util.Locale;

/** The median and the range of repeated measurements. */
public record MedianAndRange(double median, double min, double max) {
    public static MedianAndRange of(List<Double> samples) {
        List<Double> sorted = samples.stream().sorted().toList();
        int size = sorted.size();
        double median = (sorted.get((size - 1) / 2) + sorted.get(size / 2)) / 2;
        return new MedianAndRange(median, sorted.get(0), sorted.get(size - 1));
    }

    /** Writes each figure in the given format, such as {@code %.1f}. */
    public String format(String number) {
        return String.format(Locale.ROOT, number + " (" + number + " to " + number + ")", median, min, max);
    }
}
