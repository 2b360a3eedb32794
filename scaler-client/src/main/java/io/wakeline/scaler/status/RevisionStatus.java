package io.wakeline.scaler.status;

import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.scaler.collect.RevisionUsage;
import io.wakeline.scaler.decide.Decision;
import io.wakeline.scaler.decide.KedaDemand;
import io.wakeline.scaler.decide.RolloutRole;
import io.wakeline.scaler.rollout.RoleAssignment;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Where a revision stands and why, as of the scaler's last round.
 *
 * @param weight its share of the app's traffic, in percent
 * @param desired empty while unknown
 * @param demand only where KEDA owns the replicas, and only from the leader
 */
public record RevisionStatus(
        RevisionId id,
        State state,
        int weight,
        int held,
        int inFlight,
        int ready,
        OptionalInt desired,
        String reason,
        Optional<KedaDemand> demand) {
    /** A revision's state as users see it. */
    public enum State {
        ASLEEP,
        WAKING,
        AWAKE,
        DRAINING,
        FAILED
    }

    public static RevisionStatus of(
            Workload workload,
            RoleAssignment assignment,
            RevisionUsage usage,
            boolean failed,
            Decision decision,
            Optional<KedaDemand> demand) {
        boolean blocked = workload.replicas() > 0 && workload.obstacle().isPresent();
        State state;
        if (failed || (workload.ready() == 0 && (blocked || assignment.role().failed()))) {
            state = State.FAILED;
        } else if (workload.replicas() == 0) {
            state = usage.held() > 0 || decision.size().orElse(0) > 0
                    ? State.WAKING
                    : workload.instances().isEmpty() ? State.ASLEEP : State.DRAINING;
        } else if (assignment.role().kind() == RolloutRole.Kind.RETIRED
                || decision.size().orElse(1) == 0) {
            state = State.DRAINING;
        } else {
            state = workload.ready() > 0 ? State.AWAKE : State.WAKING;
        }
        return new RevisionStatus(
                assignment.shown(workload.id()),
                state,
                assignment.percent(),
                usage.held(),
                usage.inFlight(),
                workload.ready(),
                decision.size(),
                decision.reason(),
                demand);
    }
}
