package io.wakeline.scaler.source;

import io.wakeline.app.Workload;
import io.wakeline.scaler.decide.Facts;
import io.wakeline.scaler.decide.MemberFacts;
import java.util.OptionalLong;

/** What one term of the scaler has seen others do to a member of an environment. Belongs to the scheduler. */
public final class MemberObserver {
    /** The leader stores within a second that a member is to stay at zero. */
    private static final long UNTIL_STORED_NANOS = 5_000_000_000L;

    private boolean deployed;
    private OptionalLong stoppedAt = OptionalLong.empty();

    /** {@code ownSleep} says that the scaler has a write to zero under way. */
    public void update(Workload before, Workload next, boolean ownSleep, long now) {
        if (next.replicas() > 0) {
            deployed = false;
            stoppedAt = OptionalLong.empty();
            return;
        }
        deployed = !next.parked()
                && (deployed || !before.traits().template().equals(next.traits().template()));
        if (before.replicas() > 0 && !ownSleep) {
            stoppedAt = OptionalLong.of(now);
        }
    }

    public MemberFacts facts(Facts facts, RevisionObserver observer, DependencyState needs, long now) {
        // It cannot be rolled out, and must not keep the others awake for good.
        deployed &= facts.needs().failure().isEmpty();
        boolean justStopped = stoppedAt.isPresent() && now - stoppedAt.getAsLong() < UNTIL_STORED_NANOS;
        return new MemberFacts(facts, observer.starting(), deployed, justStopped, needs.neededForAMember);
    }
}
