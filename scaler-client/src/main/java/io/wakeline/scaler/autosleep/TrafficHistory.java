package io.wakeline.scaler.autosleep;

import java.util.ArrayList;
import java.util.List;

/**
 * What is remembered of an app's traffic, in milliseconds.
 *
 * @param gaps the latest times from the end of one request to the next, oldest first
 * @param start what a cold start takes
 */
public record TrafficHistory(List<Long> gaps, long start) {
    public static final int MOST_GAPS = 64;

    /** A shorter pause is part of a burst, and always spent awake. */
    public static final long SHORTEST_GAP = 2000;

    public static final TrafficHistory NONE = new TrafficHistory(List.of(), 5000);

    public TrafficHistory {
        gaps = List.copyOf(gaps.subList(Math.max(0, gaps.size() - MOST_GAPS), gaps.size()));
    }

    public TrafficHistory after(long gap) {
        if (gap <= SHORTEST_GAP) {
            return this;
        }
        List<Long> longer = new ArrayList<>(gaps);
        longer.add(gap);
        // Or one freak start that is longer than the gaps would keep the app up, and never be measured again.
        return new TrafficHistory(longer, start - start / 20);
    }

    /** A slow start counts at once, and is forgotten by halves. */
    public TrafficHistory startedIn(long millis) {
        return new TrafficHistory(gaps, gaps.isEmpty() ? millis : Math.max(millis, (start + millis) / 2));
    }
}
