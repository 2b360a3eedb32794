package io.wakeline.scaler.decide;

import io.wakeline.app.EnvironmentMember;
import io.wakeline.app.Workload;
import java.util.Optional;

/**
 * What an environment's decision knows of one member.
 *
 * @param starting whether it has been raised, and has yet to become ready or to fail
 * @param deployed whether its template has changed while it slept
 * @param justStopped whether someone else has set it to zero, too recently for that to be stored
 * @param neededForAMember whether the app that needs it is itself needed by a member
 */
public record MemberFacts(
        Facts facts, boolean starting, boolean deployed, boolean justStopped, boolean neededForAMember) {
    Workload workload() {
        return facts.workload();
    }

    String name() {
        return workload().id().name();
    }

    EnvironmentMember traits() {
        return workload().traits().member().orElseThrow();
    }

    boolean isUp() {
        return workload().replicas() > 0;
    }

    /** Why it is no use waiting for it. */
    Optional<String> failure() {
        StartAttempts attempts = facts.observed().attempts();
        if (!isUp()) {
            return facts.needs().failure();
        }
        return attempts.failed()
                ? Optional.of(attempts.cause())
                : workload().obstacle().filter(why -> workload().ready() == 0);
    }
}
