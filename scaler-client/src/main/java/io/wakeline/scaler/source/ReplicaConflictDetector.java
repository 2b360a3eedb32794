package io.wakeline.scaler.source;

import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.settings.value.Durations;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Notices another writer, such as a GitOps tool, that undoes the scaler's lowering. Fighting it would restart the app
 * without end, so from the second time on the scaler waits, twice as long each time. Belongs to the scheduler.
 */
public final class ReplicaConflictDetector {
    private static final long FIRST_BACKOFF = TimeUnit.MINUTES.toNanos(1);
    private static final long LONGEST_BACKOFF = TimeUnit.HOURS.toNanos(1);

    /** Its own raises from the size {@code writtenFrom}. If answers are lost, any of them may be the one to land. */
    private final Set<Integer> raisedTo = new HashSet<>();

    private int writtenFrom;
    private OptionalLong loweredAt = OptionalLong.empty();
    private OptionalLong raisedAt = OptionalLong.empty();
    private boolean couldBeWake;
    private int times;
    private long lastTime;

    public void writing(int from, int to, long now) {
        if (from != writtenFrom) {
            raisedTo.clear();
        }
        writtenFrom = from;
        if (to > from) {
            raisedTo.add(to);
        } else if (to < from) {
            loweredAt = OptionalLong.of(now);
        }
    }

    public void update(Workload before, Workload after, long now) {
        boolean byOtherAutoscaler =
                after.traits().autoscaler() != WorkloadTraits.Autoscaler.WAKELINE && before.replicas() > 0;
        if (after.replicas() > before.replicas()
                && !raisedTo.contains(after.replicas())
                && loweredAt.isPresent()
                && !byOtherAutoscaler
                && !after.isContainer()
                && !after.runsOnce()
                && !deployed(before, after)
                && (!after.isMember() || byController(after))) {
            raisedAt = OptionalLong.of(now);
            couldBeWake = before.replicas() == 0 && after.replicas() == after.wakeSize() && !after.isMember();
        }
    }

    /** Any interceptor may wake a member for another's request, and its owner's commands are deploys. */
    private static boolean byController(Workload member) {
        return member.traits()
                .writer()
                .filter(writer -> !writer.startsWith("kubectl"))
                .isPresent();
    }

    /** A deploy sets the replicas once. The helm command never runs by itself, as Flux's helm-controller does. */
    private static boolean deployed(Workload before, Workload after) {
        return !after.traits().template().equals(before.traits().template())
                || after.traits().writer().equals(Optional.of("helm"));
    }

    /**
     * Checks a raise by counts that are newer than it, and returns what to tell the owner, if anything.
     *
     * @param needed whether another app needs it, for which any interceptor may wake it
     */
    public Optional<String> check(RevisionObserver observer, boolean needed, CollectedCounts collected, long now) {
        if (raisedAt.isEmpty() || collected.began() - raisedAt.getAsLong() < 0) {
            return Optional.empty();
        }
        raisedAt = OptionalLong.empty();
        if (couldBeWake
                && (needed
                        || observer.requestedSince(loweredAt.orElseThrow())
                        || !collected.silent().isEmpty()
                        || collected.countsLost())) {
            return Optional.empty();
        }
        times = now - lastTime > 2 * LONGEST_BACKOFF ? 1 : times + 1;
        lastTime = now;
        String raised = writer(observer.workload()) + " raised the replicas to "
                + observer.workload().replicas() + " after Wakeline had lowered them";
        if (times > 1) {
            raised += ", again; Wakeline will not lower them for " + Durations.show(Duration.ofNanos(backoff()));
        }
        return Optional.of(raised);
    }

    /** The other writer, while the scaler must not lower. */
    public Optional<String> backingOffFrom(Workload workload, long now) {
        return times < 2 || now - lastTime >= backoff() ? Optional.empty() : Optional.of(writer(workload));
    }

    private static String writer(Workload workload) {
        return workload.traits().writer().orElse("something else");
    }

    private long backoff() {
        return Math.min(LONGEST_BACKOFF, FIRST_BACKOFF << Math.min(times - 2, 10));
    }
}
