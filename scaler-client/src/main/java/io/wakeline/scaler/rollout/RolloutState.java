package io.wakeline.scaler.rollout;

import io.wakeline.app.Workload;
import java.util.Map;
import java.util.Set;

/**
 * What is remembered of one app's rollouts. Revisions are named by {@link #key}.
 *
 * @param active those with traffic
 * @param good those that have shown that they start, and so can be fallen back on
 * @param failed those that could not, each with the template that it had
 */
public record RolloutState(Set<String> active, Set<String> good, Map<String, String> failed) {
    public static final RolloutState UNKNOWN = new RolloutState(Set.of(), Set.of(), Map.of());

    public RolloutState {
        active = Set.copyOf(active);
        good = Set.copyOf(good);
        failed = Map.copyOf(failed);
    }

    /** Whether it or an earlier generation of it was active. */
    boolean hadTrafficByName(Workload revision) {
        return !revision.id().generation().isEmpty()
                && active.stream().anyMatch(key -> key.startsWith(revision.id().name() + "@"));
    }

    public static String key(Workload revision) {
        return revision.id().name() + "@" + revision.traits().creation().uid();
    }
}
