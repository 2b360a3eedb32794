package io.wakeline.scaler.autosleep;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A length of gap that comes up too often to be chance, in milliseconds.
 *
 * @param count of the remembered gaps that are from {@code shortest} to {@code longest}
 */
public record RecurringGap(long shortest, long usual, long longest, int count) {
    /** Gaps within this factor of the shortest of them are taken for the same. */
    private static final double SPREAD = 1.25;

    /** One that none of this many gaps has kept is over. */
    private static final int LAPSES_AFTER = 8;

    /** This many alike in a row count as recurring whatever came before, so that a change of pattern is followed soon. */
    static final int RUN = 4;

    private static final double CHANCE = 0.001;
    private static final int ENOUGH_TO_CALL_RANDOM = 32;

    /** Those among at least two gaps, the most frequent first. */
    static List<RecurringGap> in(List<Long> gaps) {
        long[] sorted = gaps.stream().mapToLong(Long::longValue).sorted().toArray();
        double mean = Arrays.stream(sorted).average().orElseThrow();
        List<RecurringGap> recurrences = new ArrayList<>();
        for (int from = 0, to; from < sorted.length; from = to) {
            to = from + 1;
            while (to < sorted.length && (double) sorted[to] <= (double) sorted[from] * SPREAD + 1000) {
                to++;
            }
            RecurringGap recurrence =
                    new RecurringGap(sorted[from], sorted[(from + to) / 2], sorted[to - 1], to - from);
            if (recurrence.count > 1
                    && (latest(gaps, RUN).allMatch(recurrence::has) || recurrence.unlikely(sorted.length, mean))) {
                recurrences.add(recurrence);
            }
        }
        recurrences.sort(Comparator.comparingInt(RecurringGap::count).reversed());
        return recurrences;
    }

    /**
     * Whether the gaps are those of requests that come at random, whose past tells nothing. This is the Kolmogorov-Smirnov
     * distance from an exponential distribution, which random gaps exceed less than once in a hundred times.
     */
    static boolean random(List<Long> gaps) {
        long[] sorted = gaps.stream()
                .mapToLong(gap -> gap - TrafficHistory.SHORTEST_GAP)
                .sorted()
                .toArray();
        double mean = Arrays.stream(sorted).average().orElse(0);
        double distance = 0;
        for (int i = 0; i < sorted.length; i++) {
            double expected = (1 - Math.exp((double) -sorted[i] / mean)) * sorted.length;
            distance = Math.max(distance, Math.max(expected - i, i + 1 - expected));
        }
        return sorted.length >= ENOUGH_TO_CALL_RANDOM && distance < 1.4 * Math.sqrt(sorted.length);
    }

    private static Stream<Long> latest(List<Long> gaps, int count) {
        return gaps.stream().skip(Math.max(0, gaps.size() - count));
    }

    boolean lapsed(List<Long> gaps) {
        return latest(gaps, LAPSES_AFTER).noneMatch(this::has);
    }

    boolean has(long gap) {
        return gap >= shortest && gap <= longest;
    }

    /** Whether random arrivals at the same rate would hardly put this many gaps so close together. */
    private boolean unlikely(int all, double mean) {
        double share = Math.exp(-0.9 * (double) shortest / mean) - Math.exp(-1.1 * (double) longest / mean);
        double chance = Math.pow(1 - share, all - count);
        for (int i = 1; i <= count; i++) {
            chance *= share * (all - count + i) / i;
        }
        return count > all * share && chance < CHANCE;
    }
}
