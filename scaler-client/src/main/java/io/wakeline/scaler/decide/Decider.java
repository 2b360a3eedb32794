package io.wakeline.scaler.decide;

import io.wakeline.app.Pause;
import io.wakeline.app.Workload;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The one decision about a revision's size. Nothing adjusts its result. {@link DesiredSizeRules} says what the revision is
 * wanted at, and the rules here may keep it where it is.
 */
public final class Decider {
    private Decider() {}

    public static Decision decide(Facts facts, long now) {
        Workload workload = facts.workload();
        if (workload.scaledByKeda()) {
            return leftToKeda(facts);
        }
        if (facts.stop() == OrderedStop.RESTART) {
            return OrderedStopRules.stopDespiteRequests(facts, OrderedStopRules.RESTART);
        }
        if (facts.turn().yieldsTo().isPresent()) {
            return yielding(facts, facts.turn().yieldsTo().get());
        }
        Decision wanted = PauseRules.apply(facts, wanted(facts, now));
        int size = wanted.size().orElseThrow();
        if (size < workload.replicas()) {
            return againstLowering(facts, size)
                    .orElseGet(() -> lowered(facts, wanted).askingBusy());
        }
        if (workload.paused() && size == 0) {
            return wanted.pauses() ? wanted : againstLowering(facts, 0).orElse(wanted);
        }
        Optional<Decision> veto = workload.replicas() == 0 && (size > 0 || !facts.retired())
                ? againstWaking(facts.needs(), size)
                        .or(() -> facts.turn()
                                .waitsFor()
                                .filter(why -> size > 0)
                                .map(why -> Decision.waiting(Decision.Wait.TURN, why)))
                : Optional.empty();
        return veto.map(one -> one.pausing(workload.paused()))
                .orElseGet(() -> withUnknownQueue(withSleepPlan(wanted, facts), facts));
    }

    /** As in a restart, the requests that it holds do not call the drain off. They wait for its next turn. */
    private static Decision yielding(Facts facts, String why) {
        Workload workload = facts.workload();
        boolean pauses = Pause.of(workload.settings()) == Pause.BY_COMMAND
                && workload.ready() > 0
                && !facts.retired()
                && !workload.runsOnce();
        return againstLowering(facts, 0)
                .map(veto -> veto.because(why + "; " + veto.reason()))
                .orElseGet(
                        () -> OrderedStopRules.stopDespiteRequests(facts, why).pausing(pauses));
    }

    private static Decision wanted(Facts facts, long now) {
        Decision usual = DesiredSizeRules.of(facts, now);
        if (facts.stop() != OrderedStop.SLEEP || !facts.workload().started()) {
            return ScaleDownStep.limit(facts, usual, now);
        }
        Decision ordered = OrderedStopRules.sleep(facts, usual);
        return ordered.size().orElseThrow() == 0 ? ordered : ScaleDownStep.limit(facts, ordered, now);
    }

    private static Decision withUnknownQueue(Decision decision, Facts facts) {
        return facts.queue()
                .flatMap(queue -> queue.backlog().unknown())
                .map(cause -> decision.because(decision.reason() + "; " + QueueFacts.unknown(cause)))
                .orElse(decision);
    }

    /** Busy checks cannot stop KEDA's writes, but they keep its trigger active: see {@link KedaDemand}. */
    private static Decision leftToKeda(Facts facts) {
        Observation seen = facts.observed();
        Decision decision = withSleepPlan(Decision.unknown("KEDA owns the replicas"), facts);
        boolean over = seen.idleNanos() >= facts.sleepAfter()
                || seen.attempts().failed()
                || facts.role().kind() == RolloutRole.Kind.RETIRED;
        if (!over || (seen.busy() && !seen.attempts().failed())) {
            return decision;
        }
        String kept = facts.kept().isEmpty() ? "" : "; active, because " + BusyRule.describe(facts.kept());
        return decision.because(decision.reason() + kept).askingBusy();
    }

    private static Decision lowered(Facts facts, Decision wanted) {
        Workload workload = facts.workload();
        int least = wanted.size().orElseThrow();
        int size = facts.kept().isEmpty() ? least : BusyRule.size(workload, facts.kept(), least);
        if (size == least) {
            return withSleepPlan(wanted, facts);
        }
        // What allows a sleep need not allow the scale-in that is left of it.
        boolean allowed = againstLowering(facts, size).isEmpty();
        return Decision.of(
                allowed ? size : workload.replicas(),
                wanted.reason() + "; kept, because " + BusyRule.describe(facts.kept()));
    }

    static Optional<Decision> againstLowering(Facts facts, int size) {
        Workload workload = facts.workload();
        MissingData missing = facts.observed().missing();
        StartAttempts attempts = facts.observed().attempts();
        Optional<String> unseen = facts.queue()
                .flatMap(queue -> queue.againstLowering(size))
                .or(missing::now)
                .or(() -> size > 0 ? missing.past() : Optional.empty());
        long reserved = facts.queue().map(QueueFacts::reserved).orElse(0L);
        boolean retired = facts.retired();
        String failure = attempts.failed() ? "failed: " + attempts.cause() + "; " : "";
        if (unseen.isPresent()) {
            return Optional.of(
                    withSleepPlan(Decision.unknown(failure + "not lowered, because " + unseen.get()), facts));
        }
        if (reserved > 0 && (size == 0 || retired)) {
            // An instance that never becomes ready may be at work all the same.
            String role = retired ? facts.role().why() + "; " : "";
            return Optional.of(
                    Decision.of(workload.replicas(), failure + role + "not put to sleep while a job is reserved"));
        }
        return lastingVeto(facts);
    }

    /** What forbids any lowering, and does not pass with the next counts. */
    static Optional<Decision> lastingVeto(Facts facts) {
        Workload workload = facts.workload();
        Optional<String> pinned = workload.traits().pinned();
        Decision veto;
        if (pinned.isPresent()) {
            veto = withSleepPlan(Decision.unknown("not lowered, because " + pinned.get()), facts);
        } else if (workload.traits().rolling() && workload.ready() > 0 && !facts.retired()) {
            // With only a broken template to wake from, a stuck update that slept would never serve again.
            veto = withSleepPlan(Decision.of(workload.replicas(), "not lowered during a rolling update"), facts);
        } else if (facts.conflictingWriter().isPresent()) {
            String writer = facts.conflictingWriter().get();
            veto = Decision.of(workload.replicas(), "not lowered, because " + writer + " keeps raising the replicas");
        } else if (facts.stateLost()) {
            veto = Decision.unknown("not lowered, because the stored state cannot be read");
        } else {
            return Optional.empty();
        }
        return Optional.of(veto);
    }

    static Optional<Decision> againstWaking(UnmetNeeds needs, int size) {
        boolean waits = size > 0 && !needs.apps().isEmpty();
        Optional<String> failure = needs.failure().or(() -> needs.pastFailure().filter(why -> size == 0));
        return failure.or(() -> waits
                        ? Optional.of("waiting for " + String.join(", ", needs.apps()) + ", which it needs, for "
                                + ReasonFormat.roughly(needs.waitedNanos()))
                        : Optional.empty())
                .map(why -> new Decision(
                        OptionalInt.of(0),
                        why,
                        waits ? Decision.Wait.NEEDS : Decision.Wait.NOTHING,
                        false,
                        failure.isPresent(),
                        false));
    }

    private static Decision withSleepPlan(Decision decision, Facts facts) {
        return facts.sleepPlan().isEmpty()
                        || facts.observed().busy()
                        || facts.observed().attempts().failed()
                        || facts.awake().first().isPresent()
                ? decision
                : decision.because(decision.reason() + "; " + facts.sleepPlan().get());
    }
}
