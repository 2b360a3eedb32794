package io.wakeline.hold;

import io.wakeline.sync.RevisionCounts;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A revision's running totals. Belongs to the queue's lock.
 *
 * <p>A time total is kept as the sum of end times minus the sum of start times, and a reading ends the open spans at
 * the time of reading. That stays exact when two threads read the clock in one order and take the lock in the other.
 */
final class RunningTotals {
    private int inFlight;
    private long arrivals;
    private long completions;
    private long heldSum;
    private long inFlightSum;
    private long lastActivity;

    /** Returns the arrival's number. */
    long arrived(long now) {
        lastActivity = now;
        return arrivals++;
    }

    /** The number for an arrival that is not counted. It keeps its place in the queue all the same. */
    long uncounted() {
        return arrivals;
    }

    void moved(QueueEntry.State from, QueueEntry.State to, long now) {
        add(from, -1, now);
        add(to, 1, now);
        if (to == QueueEntry.State.OUTSIDE) {
            lastActivity = now;
            completions += from == QueueEntry.State.GRANTED ? 1 : 0;
        }
    }

    private void add(QueueEntry.State state, int requests, long now) {
        if (state == QueueEntry.State.HELD) {
            heldSum -= requests * now;
        } else if (state == QueueEntry.State.GRANTED) {
            inFlightSum -= requests * now;
            inFlight += requests;
        }
    }

    int inFlight() {
        return inFlight;
    }

    RevisionCounts read(int held, Map<String, Integer> busy, long now) {
        if (arrivals == 0 && busy.isEmpty()) {
            return RevisionCounts.NONE;
        }
        OptionalLong idle = arrivals == 0 ? OptionalLong.empty() : OptionalLong.of(Math.max(0, now - lastActivity));
        long heldNanos = heldSum + held * now;
        long inFlightNanos = inFlightSum + inFlight * now;
        return new RevisionCounts(
                held, inFlight, idle, arrivals, completions, heldNanos, inFlightNanos, busy, Optional.empty());
    }
}
