package io.wakeline.scaler;

import io.wakeline.app.Workload;
import io.wakeline.scaler.decide.Decision;
import io.wakeline.scaler.decide.ReasonFormat;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** What one revision's needs, and the needs of others, mean for it in this round. Belongs to the scheduler. */
final class DependencyState {
    /** Longer than a round, and short enough to lapse soon if the scaler dies. */
    private static final long REFUSAL_NANOS = 3_000_000_000L;

    /** An app that needs it, and is up or about to be. */
    Optional<String> neededBy = Optional.empty();

    /** The apps that it needs and that are not ready. */
    List<String> unmet = List.of();

    /** Why one of those will not be. */
    Optional<String> broken = Optional.empty();

    /** Whether its deadline is put off for them. Not for one that has missed its own, or neither would ever sleep. */
    boolean excused;

    private OptionalLong waitingSince = OptionalLong.empty();

    void loosen() {
        neededBy = Optional.empty();
        unmet = List.of();
        broken = Optional.empty();
        excused = false;
    }

    /** Whether it would have been woken by now, but for its needs. */
    boolean waiting() {
        return waitingSince.isPresent();
    }

    long refuseNanos(Workload workload) {
        return broken.isPresent() && workload.replicas() == 0 ? REFUSAL_NANOS : 0;
    }

    /** The decision, unless that would start the revision before what it needs. */
    Decision temper(Decision decision, Workload workload, long now) {
        boolean waits =
                workload.replicas() == 0 && !unmet.isEmpty() && decision.size().orElse(0) > 0;
        waitingSince = waits ? OptionalLong.of(waitingSince.orElse(now)) : OptionalLong.empty();
        if (broken.isPresent() && workload.replicas() == 0 && decision.size().isPresent()) {
            return new Decision(OptionalInt.of(0), broken.get());
        }
        return waits
                ? new Decision(
                        OptionalInt.of(0),
                        "waiting for " + String.join(", ", unmet) + ", which it needs, for "
                                + ReasonFormat.roughly(now - waitingSince.getAsLong()))
                : decision;
    }
}
