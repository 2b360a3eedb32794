package io.wakeline.scaler.rollout;

import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.scaler.decide.RolloutRole;

/**
 * A revision's role, with what status shows of it.
 *
 * @param percent of the app's traffic
 * @param outgoing whether a later generation has its name
 * @param primary whether it is the one with most traffic, of which an app has one
 */
public record RoleAssignment(RolloutRole role, int percent, boolean outgoing, boolean primary) {
    public static final RoleAssignment SOLE = new RoleAssignment(RolloutRole.SOLE, 100, false, true);

    /** An outgoing generation gets a suffix. */
    public RevisionId shown(RevisionId id) {
        return outgoing
                ? new RevisionId(id.app(), id.name() + "-" + id.generation().substring(0, 6))
                : id.plain();
    }

    public static RoleAssignment of(RevisionRoles rollout, Workload workload) {
        RolloutRole role = rollout.role(workload);
        long total = rollout.totalWeight();
        return new RoleAssignment(
                role,
                total == 0 ? 0 : (int) Math.round(100.0 * role.weight() / (double) total),
                rollout.outgoing(workload),
                rollout.primary(workload));
    }
}
