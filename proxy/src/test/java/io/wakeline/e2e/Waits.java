package io.wakeline.e2e;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** How these tests wait. The limit only ends a test that has already failed, so it allows for a very busy machine. */
public final class Waits {
    public static final Duration LIMIT = Duration.ofSeconds(60);

    private Waits() {}

    public static ConditionFactory await() {
        // Tests run side by side, and Awaitility's handler for uncaught exceptions is global.
        return Awaitility.await()
                .atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }

    static Duration since(long nanoTime) {
        return Duration.ofNanos(System.nanoTime() - nanoTime);
    }
}
