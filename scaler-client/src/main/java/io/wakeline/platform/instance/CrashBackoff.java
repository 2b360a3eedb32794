package io.wakeline.platform.instance;

import java.time.Duration;
import java.util.Optional;

/** A revision's failures of one kind in a row, and what follows from them. */
public final class CrashBackoff {
    private static final int OBSTACLE_AT = 3;
    private static final Duration STABLE = Duration.ofSeconds(10);
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long MAX_PAUSE_MILLIS = 30_000;

    private int inARow;
    private InstanceFailure.Kind last = InstanceFailure.Kind.CRASH;
    private Optional<String> obstacle = Optional.empty();

    /** Counts the failure of an instance that had been ready for so long, and returns the pause before the next. */
    public Duration failed(InstanceFailure failure, Duration readyFor) {
        if (failure.kind() != last || readyFor.compareTo(STABLE) >= 0) {
            reset();
        }
        last = failure.kind();
        inARow++;
        if (last != InstanceFailure.Kind.CRASH) {
            obstacle = Optional.of(failure.reason());
        } else if (inARow >= OBSTACLE_AT) {
            obstacle = Optional.of("crashed " + inARow + " times in a row; last it " + failure.reason());
        }
        return Duration.ofMillis(Math.min(FIRST_PAUSE_MILLIS << Math.min(inARow - 1, 20), MAX_PAUSE_MILLIS));
    }

    /** What kept a process from starting is gone, so requests should wait for this one, however slow it is. */
    public void started() {
        if (last == InstanceFailure.Kind.UNSTARTED) {
            reset();
        }
    }

    /** The count stands, since this instance too may crash in a moment. */
    public void becameReady() {
        obstacle = Optional.empty();
    }

    public void reset() {
        inARow = 0;
        obstacle = Optional.empty();
    }

    public Optional<String> obstacle() {
        return obstacle;
    }
}
