package io.wakeline.scaler.collect;

import io.wakeline.app.RevisionId;
import io.wakeline.sync.DrainOrder;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The result of one collection.
 *
 * @param began when it was asked for; all that was reported is at least this recent
 * @param drains those of each interceptor that counts, by its last report
 * @param drainsOfDead those of each that is taken for dead, and may yet come back
 * @param silent the interceptors that count and did not answer. With any, the usage is only a lower bound
 * @param countsLost whether an interceptor has just been forgotten that may have had requests which nobody saw
 */
public record CollectedCounts(
        long began,
        Map<RevisionId, RevisionUsage> usage,
        List<Map<RevisionId, Set<DrainOrder>>> drains,
        List<Map<RevisionId, Set<DrainOrder>>> drainsOfDead,
        List<String> silent,
        boolean countsLost,
        List<InterceptorHealth> interceptors) {
    public RevisionUsage of(RevisionId id) {
        return usage.getOrDefault(id, RevisionUsage.NONE);
    }

    /** Whether every interceptor has answered, and none has reported anything for this revision. */
    public boolean isQuiet(RevisionId id, RevisionUsage its) {
        return silent.isEmpty()
                && !countsLost
                && its.lastActive().isEmpty()
                && its.reported().isEmpty()
                && drainsOf(id).isEmpty();
    }

    /** Whether every interceptor has just said that this drain is in force. */
    public boolean confirms(RevisionId id, DrainOrder drain) {
        return silent.isEmpty()
                && drains.stream()
                        .allMatch(one -> one.getOrDefault(id, Set.of()).contains(drain));
    }

    /** The drains that are in force anywhere. */
    public Set<DrainOrder> drainsOf(RevisionId id) {
        return gather(id, drainsOfDead, gather(id, drains, Set.of()));
    }

    /** Allocates nothing for a revision with no drain, which is nearly every one. */
    private static Set<DrainOrder> gather(
            RevisionId id, List<Map<RevisionId, Set<DrainOrder>>> reports, Set<DrainOrder> found) {
        Set<DrainOrder> all = found;
        for (Map<RevisionId, Set<DrainOrder>> one : reports) {
            Set<DrainOrder> some = one.isEmpty() ? null : one.get(id);
            if (some != null) {
                all = new HashSet<>(all);
                all.addAll(some);
            }
        }
        return all;
    }
}
