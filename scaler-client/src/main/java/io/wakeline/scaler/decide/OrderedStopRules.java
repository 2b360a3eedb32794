package io.wakeline.scaler.decide;

import io.wakeline.app.WorkloadTraits;
import java.util.Optional;

/** What an order to sleep or to restart changes in a decision. */
public final class OrderedStopRules {
    public static final String RESTART = "ordered to restart";
    static final String SLEEP = "ordered to sleep";

    private OrderedStopRules() {}

    /** The drain and the last busy checks still come before the write. */
    static Decision stopDespiteRequests(Facts facts, String why) {
        boolean reserved = facts.queue().filter(queue -> queue.reserved() > 0).isPresent();
        Optional<String> job = reserved ? Optional.of("waiting while a job is reserved") : unseenJob(facts);
        if (job.isPresent()) {
            return Decision.of(facts.workload().replicas(), why + "; " + job.get());
        }
        String waits = facts.observed().inFlight() > 0
                ? "; " + finishing(facts.observed().inFlight())
                : facts.kept().isEmpty() ? "" : "; waiting, because " + BusyRule.describe(facts.kept());
        return Decision.of(0, why + waits).askingBusy();
    }

    /** {@code usual} is what a revision that is up would be wanted at without the order. */
    static Decision sleep(Facts facts, Decision usual) {
        Observation seen = facts.observed();
        if (facts.workload().traits().quirks().contains(WorkloadTraits.Quirk.LEAVING)) {
            return usual;
        }
        if (usual.size().orElseThrow() == 0) {
            return Decision.of(0, SLEEP);
        }
        return wanted(facts)
                .map(why -> "kept, because " + why)
                .or(() -> seen.busy() ? Optional.of(finishing(seen.held() + seen.inFlight())) : unseenJob(facts))
                .map(why -> usual.because(SLEEP + "; " + why))
                .orElseGet(() -> Decision.of(0, SLEEP));
    }

    /** Whether something keeps an app from its ordered sleep that is not about to pass. */
    public static boolean blocked(Facts facts) {
        return facts.workload().scaledByKeda()
                || wanted(facts).isPresent()
                || facts.pausedDependant().isPresent()
                || vetoed(facts);
    }

    static boolean vetoed(Facts facts) {
        return Decider.lastingVeto(facts).isPresent()
                || facts.workload().traits().unseen().isPresent()
                || facts.queue().flatMap(queue -> queue.againstLowering(0)).isPresent()
                || facts.kept().stream().anyMatch(one -> one.state() != KeptInstance.State.UNANSWERED);
    }

    private static Optional<String> wanted(Facts facts) {
        if (facts.role().kind() == RolloutRole.Kind.PROVING) {
            return Optional.of("of its rollout: " + facts.role().why());
        }
        int least = facts.policy().minScale();
        AwakeReasons awake = facts.awake();
        return least > 0
                ? Optional.of("min-scale is " + least)
                : awake.jobs()
                        .map(jobs -> "it has " + jobs)
                        .or(awake::byHand)
                        .or(() -> awake.neededBy().map(app -> "it is needed by " + app))
                        .or(() -> awake.hours().map(span -> "it is within awake-hours " + span))
                        .or(() -> awake.expectedRequest().map(why -> "of sleep-after: auto: " + why));
    }

    static Optional<String> unseenJob(Facts facts) {
        long time = QueueSizing.unseenWork(facts.workload());
        return time > 0 && facts.observed().idleNanos() < time
                ? Optional.of("waiting for job-time, since a job may be under way")
                : Optional.empty();
    }

    static String finishing(int requests) {
        return "waiting for " + requests + (requests == 1 ? " request" : " requests") + " to end";
    }
}
