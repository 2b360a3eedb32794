package io.wakeline.scaler.decide;

import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import java.util.Optional;

/** The size that a revision's role, its load and its reasons to be awake ask for. It is always known. */
final class DesiredSizeRules {
    private DesiredSizeRules() {}

    static Decision of(Facts facts, long now) {
        Workload workload = facts.workload();
        Observation seen = facts.observed();
        RolloutRole role = facts.role();
        int replicas = workload.replicas();
        if (workload.traits().quirks().contains(WorkloadTraits.Quirk.LEAVING)) {
            return Decision.of(ownSize(workload), "no longer enrolled, and being given back");
        }
        boolean pausing = seen.attempts().pauseLeft(now) > 0;
        if (role.kind() == RolloutRole.Kind.RETIRED && !workload.retired()) {
            String cause = seen.attempts().failed() ? " (" + seen.attempts().cause() + ")" : "";
            int finishing = Math.max(1, Math.min(replicas, seen.held() + seen.inFlight()));
            return !hasWorkLeft(facts) || pausing
                    ? Decision.of(0, "no traffic: " + role.why() + cause)
                    : Decision.of(finishing, role.why() + "; finishing its requests");
        }
        boolean candidate = role.kind() == RolloutRole.Kind.PROVING && !pausing;
        if (candidate && (facts.takeoverSize() > 0 || replicas > 0)) {
            int size = Math.max(
                    Math.max(1, replicas),
                    Math.max(facts.takeoverSize(), seen.sizing().size()));
            String progress = workload.obstacle().orElse(workload.ready() + " of " + size + " ready");
            return Decision.of(size, role.why() + ": " + progress);
        }
        if (candidate && role.weight() == 0 && !seen.busy()) {
            return Decision.of(0, "not started yet; its turn comes later");
        }
        Decision serving = serving(facts, now);
        return role.kind() == RolloutRole.Kind.PREVIEW
                ? serving.because("preview only (" + role.why() + "); " + serving.reason())
                : serving;
    }

    /** The size that it has, or returns to. */
    static int ownSize(Workload workload) {
        return workload.replicas() > 0 ? workload.replicas() : workload.wakeSize();
    }

    /** A connection can outlive its instance, and a new instance would be of no use to it. */
    private static boolean hasWorkLeft(Facts facts) {
        Workload workload = facts.workload();
        return workload.replicas() == 0
                ? facts.observed().held() > 0
                : facts.observed().busy()
                        || (workload.runsOnce()
                                && workload.ready() == 0
                                && !workload.instances().isEmpty());
    }

    private static Decision serving(Facts facts, long now) {
        Workload workload = facts.workload();
        Observation seen = facts.observed();
        StartAttempts attempts = seen.attempts();
        long pause = attempts.pauseLeft(now);
        if (pause > 0) {
            String next = "the next try is in " + ReasonFormat.roughly(pause) + " at the earliest";
            return Decision.of(0, "failed: " + attempts.cause() + "; " + next);
        }
        if (workload.retired()) {
            String why = facts.role().why();
            Optional<String> neededBy = facts.awake().neededBy();
            if (neededBy.isPresent() && workload.replicas() > 0) {
                return Decision.of(workload.replicas(), "removed, and still needed by " + neededBy.get());
            }
            return hasWorkLeft(facts)
                    ? Decision.of(Math.max(1, workload.replicas()), "removed, and finishing its requests")
                    : Decision.of(0, why.isEmpty() ? "removed from the configuration" : why);
        }
        if (workload.runsOnce()) {
            return once(facts);
        }
        Optional<String> keptAwake = facts.awake().first();
        boolean wanted = seen.busy() || facts.policy().minScale() > 0 || keptAwake.isPresent();
        if (workload.replicas() == 0 && !wanted) {
            return Decision.of(0, whyAsleep(facts));
        }
        return awake(facts, keptAwake, wanted);
    }

    /** A run that has begun goes on to its end, since half a migration is worse than one that nobody waits for. */
    private static Decision once(Facts facts) {
        Workload workload = facts.workload();
        Optional<String> wanted =
                facts.awake().neededBy().map(app -> "for " + app).or(facts.awake()::byHand);
        if (workload.replicas() > 0 && workload.ready() == 0) {
            return Decision.of(1, workload.obstacle().orElse("running to its end"));
        }
        if (workload.replicas() > 0) {
            return wanted.map(why -> Decision.of(1, "has completed; " + why)).orElse(Decision.of(0, "has completed"));
        }
        return wanted.map(why -> Decision.of(1, why))
                .orElseGet(() -> Decision.of(
                        0,
                        facts.observed().attempts().failed()
                                ? whyAsleep(facts)
                                : "runs when an app that needs it wakes"));
    }

    private static String whyAsleep(Facts facts) {
        StartAttempts attempts = facts.observed().attempts();
        if (attempts.failed()) {
            return "failed: " + attempts.cause() + "; the next "
                    + (facts.queue().isPresent() ? "job or " : "") + "request tries again";
        }
        boolean counted =
                facts.queue().flatMap(queue -> queue.backlog().counts()).isPresent();
        return counted ? "no jobs and no requests" : "no requests";
    }

    private static Decision awake(Facts facts, Optional<String> keptAwake, boolean wanted) {
        Workload workload = facts.workload();
        ScalingPolicy policy = facts.policy();
        Observation seen = facts.observed();
        boolean sizedByOthers = workload.traits().autoscaler() != WorkloadTraits.Autoscaler.WAKELINE;
        boolean unmetered = workload.traits().quirks().contains(WorkloadTraits.Quirk.UNMETERED);
        int least = !sizedByOthers && (unmetered || keptAwake.isPresent())
                ? Math.min(policy.activationScale(), policy.maxScale())
                : 1;
        Decision load = largerLoad(facts);
        int size =
                Math.max(least, sizedByOthers ? ownSize(workload) : load.size().orElseThrow());
        String byLoad =
                switch (workload.traits().autoscaler()) {
                    case HPA -> "an HPA sets the size";
                    case NONE -> "its owner sets the size";
                    default -> load.reason();
                };
        if (workload.ready() == 0) {
            boolean sized = !sizedByOthers && size >= workload.replicas() && (size > least || policy.minScale() > 0);
            Optional<String> cause = seen.held() > 0
                    ? Optional.of("with " + seen.held() + " held")
                    : keptAwake.filter(why -> !sized || !byLoad.startsWith(why));
            String starting = workload.obstacle()
                    .orElse(cause.map(why -> "starting, " + why).orElse("starting"));
            return Decision.of(Math.max(size, workload.replicas()), sized ? starting + "; " + byLoad : starting);
        }
        boolean byJobs = !sizedByOthers
                && facts.awake().jobs().isPresent()
                && load.size().orElseThrow() == size;
        if (keptAwake.isPresent() && !seen.busy() && size == least && !byJobs) {
            return Decision.of(size, keptAwake.get());
        }
        if (wanted || seen.idleNanos() < 1_000_000_000) {
            return Decision.of(size, byLoad);
        }
        if (seen.idleNanos() >= facts.sleepAfter()) {
            return Decision.of(0, "idle for " + ReasonFormat.time(facts.sleepAfter()));
        }
        String idle = ReasonFormat.idle(seen.idleNanos(), facts.sleepAfter());
        return Decision.of(size, size == least ? idle : byLoad + "; " + idle);
    }

    /** Of the size for its requests and the size for its queue. */
    private static Decision largerLoad(Facts facts) {
        LoadSizing requests = facts.observed().sizing();
        return facts.queue()
                .map(QueueFacts::sizing)
                .filter(jobs -> !jobs.reason().isEmpty()
                        && (jobs.size() > requests.size()
                                || (jobs.size() == requests.size()
                                        && !facts.observed().busy())))
                .map(jobs -> Decision.of(jobs.size(), jobs.reason()))
                .orElseGet(() -> Decision.of(requests.size(), requests.reason()));
    }
}
