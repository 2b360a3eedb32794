package io.wakeline.scaler;

import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.platform.RevisionNotice;
import io.wakeline.scaler.autosleep.IdleGapLearner;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.scaler.collect.RevisionUsage;
import io.wakeline.scaler.decide.Decider;
import io.wakeline.scaler.decide.Decision;
import io.wakeline.scaler.decide.Duty;
import io.wakeline.scaler.decide.Facts;
import io.wakeline.scaler.decide.KedaDemand;
import io.wakeline.scaler.decide.ScalingPolicy;
import io.wakeline.scaler.rollout.TrafficAssignment;
import io.wakeline.scaler.status.ActivityJson;
import io.wakeline.scaler.status.RevisionHistory;
import io.wakeline.scaler.status.RevisionStatus;
import io.wakeline.settings.value.AwakeHours;
import io.wakeline.sync.DrainOrder;
import io.wakeline.sync.RevisionOrder;
import java.time.ZonedDateTime;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** One revision in one term of the scaler: observe, decide, act. Belongs to the scheduler. */
final class RevisionScaler {
    final DependencyState needs = new DependencyState();
    final RevisionHistory history;
    private final RevisionId id;
    private final LeaderTerm term;
    private final RevisionObserver observer;
    private final RolloutMember member;
    private final IdleGapLearner learner;
    private final ReplicaConflictDetector conflicts = new ReplicaConflictDetector();
    private final Resizer resizer;
    private boolean refusing;
    private boolean newOrders;

    /** Where it stands for as long as it sleeps and nothing happens. Most revisions of a large installation do. */
    private @Nullable RevisionStatus dormant;

    RevisionScaler(LeaderTerm term, Workload workload, boolean takingOver, long now) {
        this.id = workload.id();
        this.term = term;
        this.observer = new RevisionObserver(workload, takingOver, now);
        this.history = new RevisionHistory(workload, now);
        this.member = new RolloutMember(
                term, observer, takingOver, (step, at) -> note(RevisionNotice.Kind.ROLLOUT, step, at));
        this.learner = new IdleGapLearner(term.histories, workload.id().app());
        this.resizer = new Resizer(term, conflicts);
    }

    void see(Workload next, long now) {
        dormant = null;
        conflicts.see(workload(), next, now);
        history.see(workload(), next, resizer.written(), now);
        observer.see(next, now);
    }

    Workload workload() {
        return observer.workload();
    }

    ActivityJson.Subject activity() {
        return new ActivityJson.Subject(shownId(), workload(), history);
    }

    RevisionId shownId() {
        return member.assignment().shown(workload().id());
    }

    /** Takes on its part. {@code incumbent} is the other revision whose traffic it would get. */
    void play(TrafficAssignment next, Optional<RevisionScaler> incumbent, long now) {
        boolean recast = !next.equals(member.assignment());
        member.play(next, incumbent.map(other -> other.member), now);
        dormant = recast || member.needed() > 0 ? null : dormant;
    }

    boolean tooEarlyFor(RevisionScaler incumbent, long now) {
        return member.tooEarlyFor(incumbent.member, now);
    }

    boolean sizedFor(RevisionScaler incumbent, long now) {
        return member.sizedFor(incumbent.member, now);
    }

    boolean missedDeadline() {
        return observer.attempts().failed();
    }

    /** Whether it has missed a progress deadline since it was last ready. */
    boolean missedBefore() {
        return observer.attempts().failures() > 0;
    }

    boolean hasTraffic() {
        return member.assignment().role().weight() > 0;
    }

    /** Whether an app that needs it may start. */
    boolean dependable() {
        return workload().replicas() > 0 && workload().confirmed() > 0 && !resizer.sleeping();
    }

    /** Why it is no use waiting for it. */
    Optional<String> hopeless(boolean failFast, long now) {
        if (observer.attempts().pauseLeft(now) > 0) {
            return Optional.of(observer.attempts().cause());
        }
        return workload().replicas() == 0
                ? needs.broken
                : workload().obstacle().filter(why -> failFast && workload().ready() == 0);
    }

    RevisionOrder order(long now) {
        newOrders = false;
        return dormant != null
                ? RevisionOrder.NONE
                : resizer.order(Math.max(observer.attempts().pauseLeft(now), needs.refuseNanos(workload())));
    }

    /** Whether the last step has left something that the interceptors should hear at once. */
    boolean hasNewOrders() {
        return newOrders;
    }

    /** Decides and acts. {@code stateLost} says that the stored state cannot be read. */
    RevisionStatus step(CollectedCounts collected, boolean stateLost, long now, ZonedDateTime wall) {
        try {
            return decideAndAct(collected, stateLost, now, wall);
        } catch (RuntimeException e) {
            term.faults.report(id, e);
            Decision none = new Decision(OptionalInt.empty(), "not scaled, because of an internal error: " + e);
            return RevisionStatus.of(workload(), member.assignment(), collected.of(id), false, none, Optional.empty());
        }
    }

    private RevisionStatus decideAndAct(CollectedCounts collected, boolean stateLost, long now, ZonedDateTime wall) {
        Workload workload = workload();
        RevisionUsage usage = collected.of(id);
        learner.see(workload, observer.policy().learns(), member.assignment(), usage, collected, now, wall);
        Optional<String> keptUp = keptUp(now, wall);
        boolean calm = workload.replicas() == 0
                && keptUp.isEmpty()
                && needs.broken.isEmpty()
                && collected.nothingFor(workload.id(), usage);
        if (dormant != null && calm) {
            observer.pass(now);
            history.pass(now);
            return dormant;
        }
        boolean hadFailed = observer.attempts().failed();
        boolean waited = needs.waiting();
        boolean refused = refusing;
        DrainOrder drain = resizer.drain();
        if (needs.excused && needs.broken.isEmpty()) {
            observer.excuse(now);
        }

        member.count(usage.held(), now);
        Facts facts = observer.weigh(usage, collected, now);
        Duty duty = member.duty(keptUp);
        ScalingPolicy policy = learner.adjust(observer.policy(), now);
        boolean kedas = workload.traits().autoscaler() == WorkloadTraits.Autoscaler.KEDA;
        Optional<String> overruled = conflicts.judge(observer, needs.neededBy.isPresent(), collected, now);
        if (overruled.isPresent() && !kedas) {
            note(RevisionNotice.Kind.OVERRULED, overruled.get(), now);
        }
        Decision decision = learner.explain(Decider.decide(policy, facts, duty, now), facts, duty, now, wall);
        decision = needs.temper(conflicts.temper(decision, workload, now), workload, now);
        if (stateLost && decision.size().orElse(workload.replicas()) < workload.replicas()) {
            decision = new Decision(OptionalInt.empty(), "not lowered, because the stored state cannot be read");
        }
        resizer.act(workload, decision, usage, collected, now);
        history.round(usage, keptUp, needs.waiting(), now);

        boolean fails = facts.attempts().failed() && !hadFailed;
        if (fails) {
            note(RevisionNotice.Kind.FAILED, facts.attempts().cause(), now);
        }
        refusing = needs.refuseNanos(workload) > 0;
        newOrders =
                fails || refused != refusing || waited != needs.waiting() || !Objects.equals(drain, resizer.drain());
        Optional<KedaDemand> demand = kedas ? Optional.of(observer.demand(policy, facts, duty, now)) : Optional.empty();
        RevisionStatus status = RevisionStatus.of(
                workload, member.assignment(), usage, facts.attempts().failed(), decision, demand);
        boolean settled = status.state() == RevisionStatus.State.ASLEEP
                && decision.size().orElse(1) == 0
                && !kedas
                && !needs.waiting()
                && resizer.order(0).equals(RevisionOrder.NONE);
        dormant = calm && settled ? status : null;
        return status;
    }

    private Optional<String> keptUp(long now, ZonedDateTime wall) {
        if (needs.neededBy.isPresent()) {
            return Optional.of("needed by " + needs.neededBy.get());
        }
        Optional<AwakeHours> all = observer.policy().awakeHours();
        Optional<AwakeHours.Span> hours =
                all.isPresent() && hasTraffic() ? all.get().at(wall.toInstant()) : Optional.empty();
        return hours.isPresent() ? Optional.of("within awake-hours " + hours.get()) : learner.expecting(now, wall);
    }

    private void note(RevisionNotice.Kind kind, String message, long now) {
        term.notices.note(workload().id(), kind, message);
        history.note(kind.name().toLowerCase(Locale.ROOT), message, now);
    }
}
