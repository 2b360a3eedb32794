package io.wakeline.scaler;

import io.wakeline.app.AppId;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.RevisionNotice;
import io.wakeline.scaler.autosleep.IdleGapLearner;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.scaler.collect.RevisionUsage;
import io.wakeline.scaler.decide.AwakeReasons;
import io.wakeline.scaler.decide.Decider;
import io.wakeline.scaler.decide.Decision;
import io.wakeline.scaler.decide.Facts;
import io.wakeline.scaler.decide.KedaDemand;
import io.wakeline.scaler.decide.MemberFacts;
import io.wakeline.scaler.decide.Observation;
import io.wakeline.scaler.decide.OrderedStop;
import io.wakeline.scaler.decide.OrderedStopRules;
import io.wakeline.scaler.decide.QueueFacts;
import io.wakeline.scaler.decide.QueueSizing;
import io.wakeline.scaler.manual.ManualOrderObserver;
import io.wakeline.scaler.manual.ManualOrderValidator;
import io.wakeline.scaler.rollout.RolloutMember;
import io.wakeline.scaler.source.BusyChecks;
import io.wakeline.scaler.source.DependencyState;
import io.wakeline.scaler.source.MemberObserver;
import io.wakeline.scaler.source.QueueObserver;
import io.wakeline.scaler.source.ReplicaConflictDetector;
import io.wakeline.scaler.source.RevisionObserver;
import io.wakeline.scaler.source.TurnState;
import io.wakeline.scaler.status.ActivityJson;
import io.wakeline.scaler.status.NoticeReporter;
import io.wakeline.scaler.status.RevisionHistory;
import io.wakeline.scaler.status.RevisionStatus;
import io.wakeline.settings.value.AwakeHours;
import io.wakeline.sync.DrainOrder;
import io.wakeline.sync.RevisionOrder;
import java.time.ZonedDateTime;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One revision in one term of the scaler: gather the facts, decide, act. Belongs to the scheduler. */
final class RevisionScaler {
    final RolloutMember member;
    final DependencyState needs;
    final TurnState turn;
    final ManualOrderObserver manual;

    private final RevisionId id;
    private final LeaderTerm term;
    private final RevisionObserver observer;
    private final RevisionHistory history;
    private final IdleGapLearner learner;
    private final ReplicaConflictDetector conflicts = new ReplicaConflictDetector();
    private final BusyChecks busyChecks;
    private final QueueObserver queue;
    private final Resizer resizer;
    private final MemberObserver memberObserver = new MemberObserver();
    private AppId orderTarget;
    private Optional<String> newOrder = Optional.empty();
    private boolean hadFailed;
    private boolean refusing;
    private boolean newOrders;

    /** Its status for as long as it sleeps and nothing happens. Most revisions of a large installation do. */
    private @Nullable RevisionStatus asleep;

    RevisionScaler(LeaderTerm term, Workload workload, boolean takingOver, long now) {
        this.id = workload.id();
        this.term = term;
        this.observer = new RevisionObserver(workload, takingOver, now);
        this.history = new RevisionHistory(now);
        BiConsumer<String, Long> onStep = (step, at) -> note(RevisionNotice.Kind.ROLLOUT, step, at);
        this.member = new RolloutMember(observer, term.platform(), term.startsLazily(), takingOver, onStep);
        this.learner = new IdleGapLearner(term.histories(), id.app());
        this.busyChecks = new BusyChecks(
                id,
                term.platform()::checkBusy,
                term.scheduler(),
                term.requestRound(),
                why -> NoticeReporter.note(term.platform(), id, RevisionNotice.Kind.KEPT, why));
        this.queue = new QueueObserver(
                term.queues(),
                observer,
                term.clock(),
                term.requestRound(),
                why -> NoticeReporter.note(term.platform(), id, RevisionNotice.Kind.QUEUE_UNKNOWN, why));
        this.resizer = new Resizer(term, conflicts, busyChecks, queue);
        this.manual = new ManualOrderObserver(observer, member::hasTraffic);
        this.orderTarget = ManualOrderValidator.targetOf(workload);
        this.needs = new DependencyState(observer, member::hasTraffic, resizer::sleeping);
        this.turn = new TurnState(
                observer, needs, () -> resizer.awaitsResult(workload().version()), now);
        busyChecks.update(workload, now);
    }

    void update(Workload next, long now) {
        asleep = null;
        conflicts.update(observer.workload(), next, now);
        history.update(observer.workload(), next, resizer.written(), now);
        memberObserver.update(observer.workload(), next, resizer.sleeping(), now);
        manual.update(next);
        turn.update(next, now);
        orderTarget = ManualOrderValidator.targetOf(next);
        observer.update(next, now);
        busyChecks.update(next, now);
    }

    void close() {
        queue.close();
    }

    Workload workload() {
        return observer.workload();
    }

    ActivityJson.Subject activity() {
        return new ActivityJson.Subject(member.assignment().shown(id), observer.workload(), history, false);
    }

    RevisionOrder order(long now) {
        newOrders = false;
        return asleep != null
                ? RevisionOrder.NONE
                : resizer.order(Math.max(observer.attempts().pauseLeft(now), needs.refuseNanos()));
    }

    /** Whether the last step has left something that the interceptors should hear at once. */
    boolean hasNewOrders() {
        return newOrders;
    }

    /** {@code stateLost} says that the stored state cannot be read. */
    RevisionStatus step(CollectedCounts collected, boolean stateLost, long now, ZonedDateTime wall) {
        try {
            AwakeReasons awake = awakeReasons(collected.of(id), collected, now, wall);
            if (staysAsleep(awake, collected)) {
                return skipRound(now);
            }
            Facts facts = gather(collected, awake, stateLost, now, wall);
            RevisionStatus status = carryOut(facts, Decider.decide(facts, now), collected, now);
            if (manual.isPending()) {
                followOrder(facts, status, now);
            }
            return status;
        } catch (RuntimeException e) {
            term.faults().report(id, e);
            return undecided(collected, e);
        }
    }

    /** Until the platform has answered, what it shows is a failure from before the order. */
    private void retryStart(RevisionId failing) {
        manual.retryBegan();
        term.scheduler().whenDone(term.platform().retryStart(failing), (done, failure) -> {
            manual.retryEnded();
            needs.forgetFailures();
            term.requestRound().run();
        });
    }

    private void followOrder(Facts facts, RevisionStatus status, long now) {
        newOrder.filter(order -> member.assignment().primary())
                .ifPresent(order -> note(RevisionNotice.Kind.ORDER, order, now));
        reportProgress(status, status.reason(), OrderedStopRules.blocked(facts), now);
        if (manual.takeEviction(now)) {
            note(
                    RevisionNotice.Kind.ORDER,
                    "stopping with requests or work still open, because the restart has waited for the stop-timeout",
                    now);
            resizer.evicting(OrderedStopRules.RESTART);
            term.platform().evict(id);
        }
    }

    /** In words, the order that this round was the first to see. */
    Optional<String> newOrder() {
        return newOrder;
    }

    void reportProgress(RevisionStatus status, String reason, boolean blocked, long now) {
        Optional<String> refusal = resizer.refusal(now).filter(why -> manual.stop() == OrderedStop.SLEEP);
        manual.progress(
                        status,
                        refusal.orElse(reason),
                        blocked || refusal.isPresent(),
                        resizer.sleepingAt(workload().version()))
                .ifPresent(progress -> term.orders().report(orderTarget, progress));
    }

    RevisionStatus undecided(CollectedCounts collected, RuntimeException fault) {
        Decision none = Decision.unknown("not scaled, because of an internal error: " + fault);
        return RevisionStatus.of(workload(), member.assignment(), collected.of(id), false, none, Optional.empty());
    }

    /** A round's first step. {@code usage} is what its sleep time is learned from. */
    AwakeReasons awakeReasons(RevisionUsage usage, CollectedCounts collected, long now, ZonedDateTime wall) {
        learner.observe(workload(), observer.policy().learns(), member.assignment(), usage, collected, now, wall);
        boolean queueChanged = queue.update(member.assignment().role(), now);
        newOrder = manual.observe(term.orders().forRevisionOf(orderTarget), usage, collected, now, wall);
        if (newOrder.isPresent() && manual.isWaking()) {
            needs.forgetFailures().forEach(this::retryStart);
        }
        asleep = member.takeChange() || queueChanged || manual.isPending() ? null : asleep;
        return new AwakeReasons(
                needs.neededBy(), awakeHours(wall), learner.expecting(now, wall), queue.jobs(), manual.awake());
    }

    /** Whether it slept through the last round too, so that this one can be skipped. */
    boolean staysAsleep(AwakeReasons awake, CollectedCounts collected) {
        return asleep != null && isQuiet(awake, collected);
    }

    private boolean isQuiet(AwakeReasons awake, CollectedCounts collected) {
        return workload().replicas() == 0
                && awake.first().isEmpty()
                && !needs.failed()
                && collected.isQuiet(id, collected.of(id));
    }

    RevisionStatus skipRound(long now) {
        observer.skipRound(now);
        history.skipRound(now);
        return Objects.requireNonNull(asleep);
    }

    private Optional<AwakeHours.Span> awakeHours(ZonedDateTime wall) {
        Optional<AwakeHours> hours = observer.policy().awakeHours();
        return hours.isPresent() && member.hasTraffic() ? hours.get().at(wall.toInstant()) : Optional.empty();
    }

    MemberFacts asMember(Facts facts, long now) {
        return memberObserver.facts(facts, observer, needs, now);
    }

    Facts gather(CollectedCounts collected, AwakeReasons awake, boolean stateLost, long now, ZonedDateTime wall) {
        RevisionUsage usage = collected.of(id);
        hadFailed = observer.attempts().failed();
        member.observe(usage.held(), now);
        busyChecks.observe(resizer.drain(), collected);
        int percent = member.assignment().percent();
        Optional<QueueFacts> queueFacts = queue.facts(member.hasTraffic() ? Math.max(1, percent) : 0, now);
        Observation observed = observer.observe(usage, collected, now);
        Optional<String> conflict = conflicts.check(observer, awake.neededBy().isPresent(), collected, now);
        if (conflict.isPresent() && !observer.workload().scaledByKeda()) {
            note(RevisionNotice.Kind.OVERRULED, conflict.get(), now);
        }
        return new Facts(
                observer.workload(),
                observer.policy(),
                Math.max(learner.sleepAfter(observer.policy().sleepAfter(), now), QueueSizing.unseenWork(workload())),
                observed,
                member.assignment().role(),
                member.takeoverSize(),
                awake,
                needs.unmet(now),
                busyChecks.kept(now),
                conflicts.backingOffFrom(observer.workload(), now),
                stateLost,
                learner.describe(now, wall),
                queueFacts,
                manual.stop(),
                needs.pausedDependant(),
                turn.turn());
    }

    RevisionStatus carryOut(Facts facts, Decision decision, CollectedCounts collected, long now) {
        boolean quiet = isQuiet(facts.awake(), collected);
        act(facts, decision, !hadFailed && observer.attempts().failed(), collected, now);
        return report(facts, decision, collected.of(id), quiet, now);
    }

    private void act(Facts facts, Decision decision, boolean justFailed, CollectedCounts collected, long now) {
        boolean waited = needs.waiting();
        boolean refused = refusing;
        DrainOrder drain = resizer.drain();
        needs.decided(decision, now);
        boolean hasWork = facts.observed().held() > 0
                || manual.isWaking()
                || facts.awake().jobs().isPresent()
                || facts.awake().neededBy().isPresent();
        boolean queued = turn.decided(decision, hasWork, now);
        resizer.act(facts.workload(), decision, collected, now);
        busyChecks.ask(decision.asksBusy(), now);
        if (justFailed) {
            note(RevisionNotice.Kind.FAILED, observer.attempts().cause(), now);
        }
        refusing = needs.refuseNanos() > 0;
        newOrders = justFailed
                || queued
                || refused != refusing
                || waited != needs.waiting()
                || !Objects.equals(drain, resizer.drain());
    }

    private RevisionStatus report(Facts facts, Decision decision, RevisionUsage usage, boolean quiet, long now) {
        history.observe(usage, facts.awake().first(), decision.waits(), now);
        Optional<KedaDemand> demand =
                facts.workload().scaledByKeda() ? Optional.of(observer.demand(facts, now)) : Optional.empty();
        boolean failed = observer.attempts().failed();
        RevisionStatus status = RevisionStatus.of(
                        facts.workload(), member.assignment(), usage, failed, decision, demand)
                .with(queue.backlog());
        boolean settled = status.state() == RevisionStatus.State.ASLEEP
                && decision.size().orElse(1) == 0
                && !decision.waits()
                && resizer.order(0).equals(RevisionOrder.NONE);
        asleep = quiet && settled ? status : null;
        return status;
    }

    private void note(RevisionNotice.Kind kind, String message, long now) {
        NoticeReporter.note(term.platform(), id, kind, message);
        history.note(kind.name().toLowerCase(Locale.ROOT), message, now);
    }
}
