package io.wakeline.scaler;

import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.scaler.decide.Duty;
import io.wakeline.scaler.decide.RolloutRole;
import io.wakeline.scaler.rollout.PendingStartGuard;
import io.wakeline.scaler.rollout.TrafficAssignment;
import io.wakeline.settings.Keys;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;

/** One revision's part in its app's rollout, and what it must wait for or make way for there. Belongs to the scheduler. */
final class RolloutMember {
    private final LeaderTerm term;
    private final RevisionObserver observer;
    private final BiConsumer<String, Long> tell;
    private final PendingStartGuard start = new PendingStartGuard();
    private TrafficAssignment assignment = TrafficAssignment.SOLE;
    private int needed;
    private OptionalLong partlyReadySince = OptionalLong.empty();
    private OptionalLong inTheWaySince = OptionalLong.empty();
    /** Until it has been given its first part in a new term, when that is no news. */
    private boolean quiet;

    /** {@code tell} hears of each step, and when it was taken. */
    RolloutMember(LeaderTerm term, RevisionObserver observer, boolean takingOver, BiConsumer<String, Long> tell) {
        this.term = term;
        this.observer = observer;
        this.quiet = takingOver;
        this.tell = tell;
    }

    TrafficAssignment assignment() {
        return assignment;
    }

    int needed() {
        return needed;
    }

    /** Notes how many requests are held for it in this round. */
    void count(int held, long now) {
        if (isEdition()) {
            start.see(workload(), held, now);
        }
    }

    Duty duty(Optional<String> keptUp) {
        return new Duty(assignment.role(), needed, keptUp);
    }

    /** Takes on its part. {@code incumbent} is the other revision whose traffic it would get. */
    void play(TrafficAssignment next, Optional<RolloutMember> incumbent, long now) {
        RolloutRole was = assignment.role();
        RolloutRole role = next.role();
        observer.take(role.kind());
        if (was.weight() == 0 && role.weight() > 0 && workload().replicas() > 0) {
            observer.takeOver(now);
        }
        boolean news =
                was.kind() != role.kind() || was.failed() != role.failed() || assignment.percent() != next.percent();
        if (news && !quiet && !workload().retired()) {
            tell.accept(
                    role.why().isEmpty() ? "serving " + next.percent() + "% of the app's traffic" : role.why(), now);
        }
        quiet = false;
        assignment = next;
        needed = role.kind() == RolloutRole.Kind.PROVING && !waits(incumbent)
                ? incumbent.map(other -> neededFor(other, now)).orElse(1)
                : 0;
        if (role.kind() == RolloutRole.Kind.PROVING) {
            incumbent.ifPresent(other -> start.follow(other.start));
        }
        if (role.kind() != RolloutRole.Kind.PROVING || workload().confirmed() == 0) {
            partlyReadySince = OptionalLong.empty();
        } else if (partlyReadySince.isEmpty()) {
            partlyReadySince = OptionalLong.of(now);
        }
        makeWay(
                role.kind() == RolloutRole.Kind.RETIRED
                        && incumbent.filter(this::blocks).isPresent(),
                now);
    }

    /** Whether it is not to be started yet, although it has to prove itself. */
    private boolean waits(Optional<RolloutMember> incumbent) {
        boolean appSleeps = incumbent.map(RolloutMember::asleep).orElse(true);
        // Started before its turn, it could take the place that the one with the requests is waiting for.
        return (appSleeps && term.wakesNothing.test(workload().id()))
                || incumbent.filter(this::takesTurnsWith).isPresent();
    }

    private boolean asleep() {
        return workload().replicas() == 0;
    }

    private boolean isEdition() {
        return !workload().id().generation().isEmpty();
    }

    private boolean takesTurnsWith(RolloutMember other) {
        return isEdition() && workload().excludes(other.workload());
    }

    /** Whether the other is to keep its traffic for now, because requests wait for its start. */
    boolean tooEarlyFor(RolloutMember incumbent, long now) {
        return assignment.role().kind() == RolloutRole.Kind.PROVING
                && takesTurnsWith(incumbent)
                && incumbent.start.protects(now);
    }

    /** Whether it takes a sleeping app's traffic unproven, so that the next request does not wake its earlier edition. */
    private boolean succeedsAsleep(RolloutMember incumbent) {
        return incumbent.asleep()
                && term.wakesNothing.test(workload().id())
                && workload().id().name().equals(incumbent.workload().id().name());
    }

    private boolean blocks(RolloutMember other) {
        return workload().replicas() > 0
                && other.workload().replicas() > 0
                && workload().excludes(other.workload());
    }

    /** One open WebSocket would otherwise hold every new request until the successor had missed its deadline. */
    private void makeWay(boolean inTheWay, long now) {
        Duration grace = workload().settings().get(Keys.STOP_TIMEOUT);
        if (!inTheWay) {
            inTheWaySince = OptionalLong.empty();
        } else if (inTheWaySince.isEmpty()) {
            inTheWaySince = OptionalLong.of(now);
        } else if (now - inTheWaySince.getAsLong() >= grace.toNanos()) {
            inTheWaySince = OptionalLong.empty();
            tell.accept(
                    "stopping with requests still open, because its successor has waited for the stop-timeout", now);
            term.platform.evict(workload().id());
        }
    }

    /** Whether it can take the other's load, or has waited its progress deadline for instances that do not come. */
    boolean sizedFor(RolloutMember incumbent, long now) {
        boolean overdue = partlyReadySince.isPresent()
                && now - partlyReadySince.getAsLong() >= observer.policy().progressDeadline();
        return succeedsAsleep(incumbent)
                || (workload().replicas() > 0 && (workload().confirmed() >= neededFor(incumbent, now) || overdue));
    }

    private int neededFor(RolloutMember incumbent, long now) {
        return workload().traits().autoscaler() == WorkloadTraits.Autoscaler.WAKELINE
                ? incumbent.observer.sizeUnder(observer.policy(), now)
                : 1;
    }

    private Workload workload() {
        return observer.workload();
    }
}
