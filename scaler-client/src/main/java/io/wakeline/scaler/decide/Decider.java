package io.wakeline.scaler.decide;

import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.settings.value.SleepAfter;
import java.util.Optional;

/** The one decision about a revision's size. */
public final class Decider {
    private Decider() {}

    /** Decides for an app's only revision. */
    public static Decision decide(ScalingPolicy policy, Facts facts, long now) {
        return decide(policy, facts, Duty.SOLE, now);
    }

    public static Decision decide(ScalingPolicy policy, Facts facts, Duty duty, long now) {
        Workload workload = facts.workload();
        if (workload.traits().autoscaler() == WorkloadTraits.Autoscaler.KEDA) {
            return Decision.unknown("KEDA owns the replicas");
        }
        Decision wish = wish(policy, facts, duty, now);
        int size = wish.size().orElseThrow();
        if (size >= workload.replicas()) {
            return wish;
        }
        Optional<String> doubt =
                facts.missing().now().or(() -> size > 0 ? facts.missing().past() : Optional.empty());
        if (doubt.isPresent()) {
            String failure = facts.attempts().failed() ? failure(facts.attempts()) + "; " : "";
            return Decision.unknown(failure + "not lowered, because " + doubt.get());
        }
        if (workload.traits().pinned().isPresent()) {
            return Decision.unknown(
                    "not lowered, because " + workload.traits().pinned().get());
        }
        // With only a broken template to wake from, a stuck update that slept would never serve again.
        if (workload.traits().rolling()
                && workload.ready() > 0
                && !workload.retired()
                && duty.role().kind() != RolloutRole.Kind.RETIRED) {
            return Decision.of(workload.replicas(), "not lowered during a rolling update");
        }
        return wish;
    }

    private static Decision wish(ScalingPolicy policy, Facts facts, Duty duty, long now) {
        RolloutRole role = duty.role();
        int replicas = facts.workload().replicas();
        boolean pausing = facts.attempts().pauseLeft(now) > 0;
        if (role.kind() == RolloutRole.Kind.RETIRED && !facts.workload().retired()) {
            return !facts.busy() || pausing
                    ? Decision.of(
                            0,
                            "no traffic: " + role.why()
                                    + (facts.attempts().failed()
                                            ? " (" + facts.attempts().cause() + ")"
                                            : ""))
                    : Decision.of(
                            Math.max(1, Math.min(replicas, facts.held() + facts.inFlight())),
                            role.why() + "; finishing its requests");
        }
        if (role.kind() == RolloutRole.Kind.PROVING && !pausing && (duty.needed() > 0 || replicas > 0)) {
            int size = Math.max(
                    Math.max(1, replicas),
                    Math.max(duty.needed(), facts.sizing().size()));
            String progress =
                    facts.workload().obstacle().orElse(facts.workload().ready() + " of " + size + " ready");
            return Decision.of(size, role.why() + ": " + progress);
        }
        if (role.kind() == RolloutRole.Kind.PROVING && !pausing && role.weight() == 0 && !facts.busy()) {
            return Decision.of(0, "not started yet; its turn comes later");
        }
        Decision byLoad = byLoad(policy, facts, duty, now);
        return role.kind() == RolloutRole.Kind.PREVIEW
                ? new Decision(byLoad.size(), "preview only (" + role.why() + "); " + byLoad.reason())
                : byLoad;
    }

    private static Decision byLoad(ScalingPolicy policy, Facts facts, Duty duty, long now) {
        RolloutRole role = duty.role();
        Workload workload = facts.workload();
        StartAttempts attempts = facts.attempts();
        int replicas = workload.replicas();
        long pause = attempts.pauseLeft(now);
        if (pause > 0) {
            return Decision.of(
                    0, failure(attempts) + "; the next try is in " + ReasonFormat.roughly(pause) + " at the earliest");
        }
        if (workload.retired()) {
            return facts.busy()
                    ? Decision.of(Math.max(1, replicas), "removed, and finishing its requests")
                    : Decision.of(0, role.why().isEmpty() ? "removed from the configuration" : role.why());
        }
        if (replicas == 0
                && !facts.busy()
                && policy.minScale() == 0
                && duty.keptUp().isEmpty()) {
            return Decision.of(
                    0, attempts.failed() ? failure(attempts) + "; the next request tries again" : "no requests");
        }
        boolean hpa = workload.traits().autoscaler() == WorkloadTraits.Autoscaler.HPA;
        boolean unmetered = workload.traits().quirks().contains(WorkloadTraits.Quirk.UNMETERED);
        int least = !hpa && (unmetered || duty.keptUp().isPresent())
                ? Math.min(policy.activationScale(), policy.maxScale())
                : 1;
        int size = Math.max(least, hpa ? replicas : facts.sizing().size());
        if (workload.ready() == 0) {
            String starting = workload.obstacle()
                    .orElse(
                            facts.held() > 0
                                    ? "starting, with " + facts.held() + " held"
                                    : duty.keptUp()
                                            .map(why -> "starting, " + why)
                                            .orElse("starting"));
            boolean sized = !hpa && size >= replicas && (size > least || policy.minScale() > 0);
            return Decision.of(
                    Math.max(size, replicas),
                    sized ? starting + "; " + facts.sizing().reason() : starting);
        }
        if (duty.keptUp().isPresent() && !facts.busy() && size == least) {
            return Decision.of(size, duty.keptUp().get());
        }
        if (facts.busy() || policy.minScale() > 0 || duty.keptUp().isPresent() || facts.idleNanos() < 1_000_000_000) {
            return Decision.of(
                    size, hpa ? "an HPA sets the size" : facts.sizing().reason());
        }
        if (facts.idleNanos() >= policy.sleepAfter()) {
            return Decision.of(0, "idle for " + ReasonFormat.time(policy.sleepAfter()));
        }
        boolean never = policy.sleepAfter() == SleepAfter.NEVER.time().toNanos();
        String idle = "idle for " + ReasonFormat.roughly(facts.idleNanos())
                + (never ? ", and sleep-after is never" : ", sleeps after " + ReasonFormat.time(policy.sleepAfter()));
        return Decision.of(
                size,
                size == least
                        ? idle
                        : (hpa ? "an HPA sets the size" : facts.sizing().reason()) + "; " + idle);
    }

    private static String failure(StartAttempts attempts) {
        return "failed: " + attempts.cause();
    }
}
