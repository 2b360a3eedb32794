package io.wakeline.scaler.decide;

import java.util.OptionalLong;

/**
 * What the scaler has seen of a revision whose size KEDA decides.
 *
 * @param active whether it should have an instance. With {@link MissingData#now}, only true is certain
 * @param load over the window, in its own metric. With any data missing it is a lower bound
 */
public record KedaDemand(boolean active, double load, MissingData missing) {
    /** A request is counted by a round a second, and passed on to KEDA once a second. It must outlast both. */
    private static final long SHORTEST_NANOS = 3_000_000_000L;

    /** {@code lastUse} is when it last had a request, or was running with nobody to count them. */
    public static KedaDemand of(Facts facts, double load, OptionalLong lastUse, long now) {
        Observation seen = facts.observed();
        RolloutRole.Kind kind = facts.role().kind();
        boolean active;
        if (!facts.kept().isEmpty() && facts.workload().replicas() > 0) {
            active = true;
        } else if (seen.attempts().pauseLeft(now) > 0) {
            active = false; // Refused requests must not keep up what has missed its progress deadline.
        } else if (seen.busy()
                || kind == RolloutRole.Kind.PROVING
                || facts.awake().first().isPresent()) {
            active = true;
        } else {
            active = kind != RolloutRole.Kind.RETIRED
                    && !seen.attempts().failed()
                    && lastUse.isPresent()
                    && now - lastUse.getAsLong() < Math.max(SHORTEST_NANOS, facts.sleepAfter());
        }
        return new KedaDemand(active, facts.workload().replicas() > 0 || seen.busy() ? load : 0, seen.missing());
    }
}
