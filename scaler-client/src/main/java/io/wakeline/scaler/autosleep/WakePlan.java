package io.wakeline.scaler.autosleep;

import io.wakeline.settings.value.SleepAfter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * When a revision is awake after a request, if no other comes: for a while at once, and then around each time at which
 * one is expected. Times are milliseconds since that request ended.
 *
 * @param wakes in order, apart from each other and from the stay
 * @param why in words; empty for a fixed time
 */
public record WakePlan(long stayAwake, List<Span> wakes, String why) {
    private static final long MINUTE = 60_000;
    private static final long DEFAULT = SleepAfter.DEFAULT.time().toMillis();

    /** The bound on spending: the longest stay, and the longest that all wakes ahead may last together. */
    private static final long MOST = 120 * MINUTE;

    private static final int MOST_WAKES = 3;

    /** The latest gaps. Older ones only help to tell whether the traffic is random. */
    private static final int PLANNED_BY = 32;

    /** The instance time that sparing one cold start is worth. */
    private static final double COLD_START = 240 * MINUTE;

    /** A gap that does not recur says little of the next, so a stay that covers it covers this many times as much. */
    private static final int LEEWAY = 4;

    /** What each gap counts for, against the one after it. */
    private static final double FADE = 0.95;

    /** A time to be awake. */
    public record Span(long from, long to) {}

    public static WakePlan fixed(long stayAwake) {
        return new WakePlan(stayAwake, List.of(), "");
    }

    /** Wakes for each recurring gap, and of the stays that would have covered other gaps takes the one that would have cost least. */
    public static WakePlan of(TrafficHistory history) {
        List<Long> all = history.gaps();
        List<Long> gaps = new ArrayList<>(all.subList(Math.max(0, all.size() - PLANNED_BY), all.size()));
        if (gaps.size() < 2 || RecurringGap.random(all)) {
            return new WakePlan(
                    DEFAULT, List.of(), gaps.size() < 2 ? "too few calls to learn from" : "calls come at random");
        }
        List<RecurringGap> recurrences = new ArrayList<>();
        long spent = 0;
        for (RecurringGap recurrence : RecurringGap.in(gaps)) {
            Span span = around(recurrence, history.start());
            if (recurrence.lapsed(all)) {
                gaps.removeIf(recurrence::has); // They tell of a pattern that is over.
            } else if (recurrences.size() < MOST_WAKES && spent + span.to - span.from <= MOST) {
                spent += span.to - span.from;
                recurrences.add(recurrence);
            }
        }
        List<Span> spans = recurrences.stream()
                .map(recurrence -> around(recurrence, history.start()))
                .sorted(Comparator.comparingLong(Span::from))
                .toList();
        int explained = recurrences.stream().mapToInt(RecurringGap::count).sum();
        long least =
                explained >= RecurringGap.RUN && 2 * explained > gaps.size() ? TrafficHistory.SHORTEST_GAP : DEFAULT;
        WakePlan best = joined(least, spans, history.start());
        long shortest = best.stayAwake;
        double lowest = best.cost(gaps);
        for (long gap : gaps) {
            if (recurrences.stream().noneMatch(recurrence -> recurrence.has(gap)) && LEEWAY * gap > least) {
                WakePlan longer = joined(Math.min(MOST, LEEWAY * gap), spans, history.start());
                double cost = longer.cost(gaps);
                best = cost < lowest ? longer : best;
                lowest = Math.min(lowest, cost);
            }
        }
        return new WakePlan(best.stayAwake, best.wakes, describe(recurrences, best.stayAwake > shortest));
    }

    /** Early by a tenth, the start and a round of the scaler. Late by more, which costs only if the request does not come. */
    private static Span around(RecurringGap recurrence, long start) {
        long lead = start * 3 / 2 + 1000;
        return new Span(
                recurrence.shortest() - Math.min(recurrence.shortest() / 10, 15 * MINUTE) - lead,
                recurrence.longest() + Math.min(recurrence.longest() / 5, 30 * MINUTE) + lead);
    }

    /** Leaves out each sleep that would be over sooner than a start. */
    private static WakePlan joined(long stayAwake, List<Span> spans, long start) {
        List<Span> awake = new ArrayList<>(List.of(new Span(0, stayAwake)));
        for (Span next : spans) {
            Span last = awake.get(awake.size() - 1);
            if (next.from - last.to < Math.max(1000, start)) {
                awake.set(awake.size() - 1, new Span(last.from, Math.max(last.to, next.to)));
            } else {
                awake.add(next);
            }
        }
        return new WakePlan(awake.get(0).to, List.copyOf(awake.subList(1, awake.size())), "");
    }

    private static String describe(List<RecurringGap> recurrences, boolean irregular) {
        if (recurrences.isEmpty()) {
            return irregular ? "called at uneven times" : "calls show no pattern";
        }
        return recurrences.stream()
                .map(RecurringGap::usual)
                .sorted()
                .map(WakePlan::roughly)
                .collect(Collectors.joining(" or ", "called every ", irregular ? ", and at other times" : ""));
    }

    private static String roughly(long millis) {
        long seconds = Math.round((double) millis / 1000);
        return seconds < 120
                ? seconds + " s"
                : seconds < 7200 * 3 / 2
                        ? Math.round((double) seconds / 60) + " min"
                        : Math.round((double) seconds / 3600) + " h";
    }

    private double cost(List<Long> gaps) {
        double cost = 0;
        for (long gap : gaps) {
            cost = cost * FADE + (double) awakeUntil(gap) + (warmAt(gap, 0) ? 0 : COLD_START);
        }
        return cost;
    }

    /** Whether a request at this time finds an instance, if a wake takes {@code start}. */
    public boolean warmAt(long idle, long start) {
        return idle <= stayAwake
                || nextWake(idle).filter(span -> span.from + start <= idle).isPresent();
    }

    /** The wake that is under way at this time, or else the next. */
    public Optional<Span> nextWake(long idle) {
        for (Span span : wakes) {
            if (idle <= span.to) {
                return Optional.of(span);
            }
        }
        return Optional.empty();
    }

    /** The instance time that is spent up to this time. */
    public long awakeUntil(long idle) {
        long spent = Math.min(idle, stayAwake);
        for (Span span : wakes) {
            spent += Math.max(0, Math.min(idle, span.to) - span.from);
        }
        return spent;
    }
}
