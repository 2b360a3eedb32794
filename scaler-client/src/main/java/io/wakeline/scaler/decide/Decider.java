package io.wakeline.scaler.decide;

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
            return withSleepPlan(Decision.unknown("KEDA owns the replicas"), facts);
        }
        Decision wanted = DesiredSizeRules.of(facts, now);
        int size = wanted.size().orElseThrow();
        Optional<Decision> veto = size < workload.replicas()
                ? againstLowering(facts, size)
                : workload.replicas() == 0 ? againstWaking(facts.needs(), size) : Optional.empty();
        return veto.orElseGet(() -> withSleepPlan(wanted, facts));
    }

    private static Optional<Decision> againstLowering(Facts facts, int size) {
        Workload workload = facts.workload();
        MissingData missing = facts.observed().missing();
        StartAttempts attempts = facts.observed().attempts();
        Optional<String> unseen = missing.now().or(() -> size > 0 ? missing.past() : Optional.empty());
        Optional<String> pinned = workload.traits().pinned();
        boolean retired = workload.retired() || facts.role().kind() == RolloutRole.Kind.RETIRED;
        Decision veto;
        if (unseen.isPresent()) {
            String failure = attempts.failed() ? "failed: " + attempts.cause() + "; " : "";
            veto = withSleepPlan(Decision.unknown(failure + "not lowered, because " + unseen.get()), facts);
        } else if (pinned.isPresent()) {
            veto = withSleepPlan(Decision.unknown("not lowered, because " + pinned.get()), facts);
        } else if (workload.traits().rolling() && workload.ready() > 0 && !retired) {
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

    private static Optional<Decision> againstWaking(UnmetNeeds needs, int size) {
        boolean waits = size > 0 && !needs.apps().isEmpty();
        return needs.failure()
                .or(() -> waits
                        ? Optional.of("waiting for " + String.join(", ", needs.apps()) + ", which it needs, for "
                                + ReasonFormat.roughly(needs.waitedNanos()))
                        : Optional.empty())
                .map(why -> new Decision(OptionalInt.of(0), why, waits));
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
