package io.wakeline.scaler.decide;

import io.wakeline.app.Workload;
import io.wakeline.settings.Keys;
import java.time.Duration;

/**
 * A revision's attempts to get a ready instance.
 *
 * <pre>
 * SETTLED -> TRYING -> GIVING_UP -> RESTING -> TRYING ...
 * </pre>
 *
 * Only the progress deadline ends TRYING in failure, unless the revision runs once. A ready instance or a new template forgives everything.
 *
 * @param since when the stage began
 * @param failures deadlines missed in a row
 * @param cause of the last failure
 */
public record StartAttempts(Stage stage, long since, int failures, String cause) {
    public static final StartAttempts SETTLED = new StartAttempts(Stage.SETTLED, 0, 0, "");

    private static final long FIRST_PAUSE = Duration.ofSeconds(10).toNanos();
    private static final long LONGEST_PAUSE = Duration.ofMinutes(5).toNanos();

    /** See the diagram. */
    public enum Stage {
        /** Asleep, or with a ready instance. */
        SETTLED,
        TRYING,
        /** Failed, and not at zero yet. */
        GIVING_UP,
        /** Failed and at zero. */
        RESTING,
        /** A member has missed its deadline. It stays up with its environment, and its requests still wait. */
        OVERDUE
    }

    /** Follows a change of the workload. */
    public StartAttempts after(Workload workload, long now) {
        if (workload.replicas() == 0) {
            return failures == 0 || stage == Stage.OVERDUE
                    ? SETTLED
                    : stage == Stage.RESTING ? this : new StartAttempts(Stage.RESTING, now, failures, cause);
        }
        if (workload.ready() > 0) {
            return SETTLED;
        }
        return stage == Stage.TRYING || stage == Stage.GIVING_UP || stage == Stage.OVERDUE
                ? this
                : new StartAttempts(Stage.TRYING, now, failures, cause);
    }

    /** Follows the passing of time. */
    public StartAttempts at(long now, ScalingPolicy policy, Workload workload) {
        if (stage == Stage.TRYING
                && workload.runsOnce()
                && workload.cannotStart()
                && workload.settings().get(Keys.FAIL_FAST)) {
            // Or a migration that fails would be run again and again, with nobody waiting for it.
            return new StartAttempts(
                    Stage.GIVING_UP, now, failures + 1, workload.obstacle().orElseThrow());
        }
        if (stage != Stage.TRYING || now - since < policy.progressDeadline()) {
            return this;
        }
        String missed =
                "no instance was ready within the progress-deadline of " + ReasonFormat.time(policy.progressDeadline());
        String obstacle = workload.obstacle().map(why -> ": " + why).orElse("");
        return new StartAttempts(
                workload.isMember() ? Stage.OVERDUE : Stage.GIVING_UP, now, failures + 1, missed + obstacle);
    }

    public boolean failed() {
        return stage == Stage.GIVING_UP || stage == Stage.RESTING || stage == Stage.OVERDUE;
    }

    /** How much longer requests are refused before one may try the revision again. */
    public long pauseLeft(long now) {
        if (!failed() || stage == Stage.OVERDUE) {
            return 0;
        }
        long pause = Math.min(LONGEST_PAUSE, FIRST_PAUSE << Math.min(failures - 1, 10));
        return stage == Stage.GIVING_UP ? pause : Math.max(0, since + pause - now);
    }
}
