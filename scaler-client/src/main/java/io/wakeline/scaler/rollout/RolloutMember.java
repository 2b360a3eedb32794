package io.wakeline.scaler.rollout;

import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.platform.Platform;
import io.wakeline.scaler.decide.RolloutRole;
import io.wakeline.scaler.source.RevisionObserver;
import io.wakeline.settings.Keys;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** One revision's role in its app's rollout, and what it must wait for or make way for there. Belongs to the scheduler. */
public final class RolloutMember {
    private final RevisionObserver observer;
    private final Platform platform;
    private final Predicate<RevisionId> startsLazily;
    private final BiConsumer<String, Long> onStep;
    private final StartInProgressGuard start = new StartInProgressGuard();
    private RoleAssignment assignment = RoleAssignment.SOLE;
    private int takeoverSize;
    private boolean changed;
    private OptionalLong partlyReadySince = OptionalLong.empty();
    private OptionalLong blockingSince = OptionalLong.empty();

    /** Until it has been given its first role in a new term, when that is no news. */
    private boolean quiet;

    /**
     * {@code onStep} hears of each step, and when it was taken.
     *
     * @param startsLazily the revisions that do not wake their app to prove themselves
     */
    public RolloutMember(
            RevisionObserver observer,
            Platform platform,
            Predicate<RevisionId> startsLazily,
            boolean takingOver,
            BiConsumer<String, Long> onStep) {
        this.observer = observer;
        this.platform = platform;
        this.startsLazily = startsLazily;
        this.quiet = takingOver;
        this.onStep = onStep;
    }

    public RoleAssignment assignment() {
        return assignment;
    }

    public boolean hasTraffic() {
        return assignment.role().weight() > 0;
    }

    public int takeoverSize() {
        return takeoverSize;
    }

    /** Whether the rollout has asked anything of it since the last call. */
    public boolean takeChange() {
        boolean was = changed;
        changed = false;
        return was;
    }

    /** Notes how many requests are held for it in this round. */
    public void observe(int held, long now) {
        if (isLocal()) {
            start.observe(workload(), held, now);
        }
    }

    /** {@code incumbent} is the other revision whose traffic it would get. */
    void assign(RoleAssignment next, Optional<RolloutMember> incumbent, long now) {
        RolloutRole was = assignment.role();
        RolloutRole role = next.role();
        boolean proving = role.kind() == RolloutRole.Kind.PROVING;
        observer.setRole(role.kind());
        if (was.weight() == 0 && role.weight() > 0 && workload().replicas() > 0) {
            observer.tookOverTraffic(now);
        }
        boolean news =
                was.kind() != role.kind() || was.failed() != role.failed() || assignment.percent() != next.percent();
        if (news && !quiet && !workload().retired()) {
            onStep.accept(
                    role.why().isEmpty() ? "serving " + next.percent() + "% of the app's traffic" : role.why(), now);
        }
        quiet = false;
        takeoverSize = proving && !waits(incumbent)
                ? incumbent.map(other -> sizeFor(other, now)).orElse(1)
                : 0;
        changed |= takeoverSize > 0 || !next.equals(assignment);
        assignment = next;
        if (proving) {
            incumbent.ifPresent(other -> start.follow(other.start));
        }
        partlyReadySince = proving && workload().confirmed() > 0
                ? OptionalLong.of(partlyReadySince.orElse(now))
                : OptionalLong.empty();
        boolean retired = role.kind() == RolloutRole.Kind.RETIRED;
        evictIfOverdue(retired && incumbent.filter(this::blocks).isPresent(), now);
    }

    /** Whether it is not to be started yet, although it has to prove itself. */
    private boolean waits(Optional<RolloutMember> incumbent) {
        boolean appSleeps = incumbent.map(RolloutMember::asleep).orElse(true);
        // Started before its turn, it could take the port that the one with the requests is waiting for.
        return (appSleeps && startsLazily.test(workload().id()))
                || incumbent.filter(this::cannotRunBeside).isPresent();
    }

    private boolean asleep() {
        return workload().replicas() == 0;
    }

    private boolean isLocal() {
        return !workload().id().generation().isEmpty();
    }

    private boolean cannotRunBeside(RolloutMember other) {
        return isLocal() && workload().excludes(other.workload());
    }

    /** Whether the other is to keep its traffic for now, because requests wait for its start. */
    boolean tooEarlyFor(RolloutMember incumbent, long now) {
        return assignment.role().kind() == RolloutRole.Kind.PROVING
                && cannotRunBeside(incumbent)
                && incumbent.start.protects(now);
    }

    /** Whether it takes a sleeping app's traffic unproven, so that the next request does not wake its earlier generation. */
    private boolean succeedsAsleep(RolloutMember incumbent) {
        return incumbent.asleep()
                && startsLazily.test(workload().id())
                && workload().id().name().equals(incumbent.workload().id().name());
    }

    private boolean blocks(RolloutMember other) {
        return !asleep()
                && !other.asleep()
                && !workload().runsOnce()
                && workload().excludes(other.workload());
    }

    /** One open WebSocket or long job would otherwise hold every new request until the successor had missed its deadline. */
    private void evictIfOverdue(boolean blocking, long now) {
        if (!blocking) {
            blockingSince = OptionalLong.empty();
        } else if (blockingSince.isEmpty()) {
            blockingSince = OptionalLong.of(now);
        } else if (now - blockingSince.getAsLong()
                >= workload().settings().get(Keys.STOP_TIMEOUT).toNanos()) {
            blockingSince = OptionalLong.empty();
            onStep.accept(
                    "stopping with requests or work still open, because its successor has waited for the stop-timeout",
                    now);
            platform.evict(workload().id());
        }
    }

    boolean missedDeadline() {
        return observer.attempts().failed();
    }

    /** Whether it can take the other's load, or has waited its progress deadline for instances that do not come. */
    boolean sizedFor(RolloutMember incumbent, long now) {
        boolean overdue = partlyReadySince.isPresent()
                && now - partlyReadySince.getAsLong() >= observer.policy().progressDeadline();
        return succeedsAsleep(incumbent)
                || (!asleep() && (workload().confirmed() >= sizeFor(incumbent, now) || overdue));
    }

    private int sizeFor(RolloutMember incumbent, long now) {
        return workload().traits().autoscaler() == WorkloadTraits.Autoscaler.WAKELINE
                ? incumbent.observer.sizeUnder(observer.policy(), now)
                : 1;
    }

    Workload workload() {
        return observer.workload();
    }
}
