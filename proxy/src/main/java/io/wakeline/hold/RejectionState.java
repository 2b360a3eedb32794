package io.wakeline.hold;

import io.wakeline.app.Workload;
import io.wakeline.settings.Keys;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Why a gate turns every request away, if it does. Belongs to the gate's lock. */
final class RejectionState {
    private @Nullable AdmissionResult closed;
    private OptionalLong until = OptionalLong.empty();

    /** For good. Tells whether it was still open. */
    boolean close(AdmissionResult admission) {
        boolean open = isOpen();
        closed = admission;
        return open;
    }

    boolean isOpen() {
        return closed == null;
    }

    /** As failing, by the scaler's order. */
    void rejectFor(long nanos, long now) {
        until = nanos > 0 ? OptionalLong.of(now + nanos) : OptionalLong.empty();
    }

    /** A revision with an instance in rotation is never failing. */
    @Nullable
    AdmissionResult admission(Workload workload, boolean serving, long now) {
        if (closed != null || serving) {
            return closed;
        }
        boolean ordered = until.isPresent() && until.getAsLong() - now > 0;
        boolean cannotStart = workload.obstacle().isPresent() && workload.replicas() > 0 && workload.ready() == 0;
        return ordered || (cannotStart && workload.settings().get(Keys.FAIL_FAST)) ? AdmissionResult.FAILING : null;
    }
}
