package io.wakeline.scaler;

import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.scaler.decide.Decision;
import io.wakeline.settings.value.Durations;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/**
 * Notices another writer, such as a GitOps tool, that undoes the scaler's lowering. Fighting it would restart the app
 * without end, so from the second time on the scaler waits, twice as long each time. Belongs to the scheduler.
 */
final class ReplicaConflictDetector {
    private static final long FIRST_TRUCE = TimeUnit.MINUTES.toNanos(1);
    private static final long LONGEST_TRUCE = TimeUnit.HOURS.toNanos(1);

    private int lastWritten = -1;
    private OptionalLong loweredAt = OptionalLong.empty();
    private OptionalLong raisedAt = OptionalLong.empty();
    private boolean couldBeWake;
    private int times;
    private long lastTime;

    void writing(int from, int to, long now) {
        lastWritten = to;
        if (to < from) {
            loweredAt = OptionalLong.of(now);
        }
    }

    void see(Workload before, Workload after, long now) {
        boolean hpasOwn = after.traits().autoscaler() != WorkloadTraits.Autoscaler.WAKELINE && before.replicas() > 0;
        if (after.replicas() > before.replicas()
                && after.replicas() != lastWritten
                && loweredAt.isPresent()
                && !hpasOwn
                && !deployed(before, after)) {
            raisedAt = OptionalLong.of(now);
            couldBeWake = before.replicas() == 0 && after.replicas() == 1;
        }
    }

    /** A deploy sets the replicas once. The helm command never runs by itself, as Flux's helm-controller does. */
    private static boolean deployed(Workload before, Workload after) {
        return !after.traits().template().equals(before.traits().template())
                || after.traits().writer().equals(Optional.of("helm"));
    }

    /**
     * Judges a raise by counts that are newer than it, and returns what to tell the owner, if anything.
     *
     * @param needed whether another app needs it, for which any interceptor may wake it
     */
    Optional<String> judge(RevisionObserver observer, boolean needed, CollectedCounts collected, long now) {
        if (raisedAt.isEmpty() || collected.began() - raisedAt.getAsLong() < 0) {
            return Optional.empty();
        }
        raisedAt = OptionalLong.empty();
        if (couldBeWake
                && (needed
                        || observer.requestedSince(loweredAt.orElseThrow())
                        || !collected.silent().isEmpty()
                        || collected.lost())) {
            return Optional.empty();
        }
        times = now - lastTime > 2 * LONGEST_TRUCE ? 1 : times + 1;
        lastTime = now;
        String raised = observer.workload().traits().writer().orElse("something else") + " raised the replicas to "
                + observer.workload().replicas() + " after Wakeline had lowered them";
        return Optional.of(
                times == 1
                        ? raised
                        : raised + ", again; Wakeline will not lower them for "
                                + Durations.show(Duration.ofNanos(truce())));
    }

    /** The decision, or the present size while the scaler is holding back. */
    Decision temper(Decision decision, Workload workload, long now) {
        if (times < 2
                || now - lastTime >= truce()
                || decision.size().orElse(workload.replicas()) >= workload.replicas()) {
            return decision;
        }
        return new Decision(
                OptionalInt.of(workload.replicas()),
                "not lowered, because " + workload.traits().writer().orElse("something else")
                        + " keeps raising the replicas");
    }

    private long truce() {
        return Math.min(LONGEST_TRUCE, FIRST_TRUCE << Math.min(times - 2, 10));
    }
}
