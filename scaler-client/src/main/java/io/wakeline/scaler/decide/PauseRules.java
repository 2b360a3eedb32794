package io.wakeline.scaler.decide;

import io.wakeline.app.Workload;
import io.wakeline.settings.Keys;
import java.time.Duration;
import java.util.Optional;

/** Turns the wanted size of an idle revision into a pause, and says when a paused one is stopped. */
final class PauseRules {
    private PauseRules() {}

    static Decision apply(Facts facts, Decision wanted) {
        Workload workload = facts.workload();
        int size = wanted.size().orElseThrow();
        if (workload.paused()) {
            return size > 0 ? wanted : whilePaused(facts, wanted);
        }
        if (workload.ready() == 0 || workload.replicas() == 0 || size > 1 || workload.runsOnce()) {
            return wanted;
        }
        Optional<String> kept = keptFor(facts);
        if (size == 0 && kept.isEmpty()) {
            return wanted;
        }
        return workload.settings()
                .get(Keys.PAUSE_AFTER)
                .map(Duration::toNanos)
                .map(after -> Math.max(after, QueueSizing.unseenWork(workload)))
                .filter(after -> isIdleFor(facts, after))
                .map(after ->
                        Decision.of(0, "idle for " + ReasonFormat.time(after)).pausing(true))
                .orElseGet(() -> size == 0 ? Decision.of(1, kept.orElseThrow()) : wanted);
    }

    /** As for a sleep, less than a second is a gap between requests. */
    private static boolean isIdleFor(Facts facts, long nanos) {
        return !facts.observed().busy()
                && facts.policy().minScale() == 0
                && facts.awake().first().isEmpty()
                && facts.role().kind() != RolloutRole.Kind.PROVING
                && facts.observed().idleNanos() >= Math.max(nanos, 1_000_000_000);
    }

    private static Decision whilePaused(Facts facts, Decision wanted) {
        Optional<String> kept = keptFor(facts);
        if (kept.isPresent()) {
            return Decision.of(0, kept.get()).pausing(true);
        }
        if (facts.retired() || facts.stop() == OrderedStop.SLEEP) {
            return wanted;
        }
        long idle = facts.observed().idleNanos();
        return idle >= facts.sleepAfter()
                ? Decision.of(0, "idle for " + ReasonFormat.time(facts.sleepAfter()))
                : Decision.of(0, ReasonFormat.idle(idle, facts.sleepAfter())).pausing(true);
    }

    private static Optional<String> keptFor(Facts facts) {
        return facts.pausedDependant().map(app -> "needed by " + app + ", which is paused");
    }
}
