package io.wakeline.scaler.collect;

import io.wakeline.sync.RevisionCounts;

/**
 * A revision's averages over the time between two reports.
 *
 * @param arrivals for each second
 * @param completions for each second
 */
public record IntervalLoad(double held, double inFlight, double arrivals, double completions) {
    static final IntervalLoad NONE = new IntervalLoad(0, 0, 0, 0);

    static IntervalLoad between(RevisionCounts before, RevisionCounts after, long nanos) {
        // Fewer arrivals mean that the revision was removed and added again.
        RevisionCounts base = after.arrivals() < before.arrivals() ? RevisionCounts.NONE : before;
        double span = (double) nanos;
        return new IntervalLoad(
                Math.max(0, (double) (after.heldNanos() - base.heldNanos()) / span),
                Math.max(0, (double) (after.inFlightNanos() - base.inFlightNanos()) / span),
                (double) (after.arrivals() - base.arrivals()) * 1e9 / span,
                Math.max(0, (double) (after.completions() - base.completions()) * 1e9 / span));
    }

    /** With only one report there are no averages, and the present must stand in for them. */
    static IntervalLoad at(RevisionCounts now) {
        return new IntervalLoad(now.held(), now.inFlight(), 0, 0);
    }

    IntervalLoad plus(IntervalLoad other) {
        return new IntervalLoad(
                held + other.held,
                inFlight + other.inFlight,
                arrivals + other.arrivals,
                completions + other.completions);
    }
}
