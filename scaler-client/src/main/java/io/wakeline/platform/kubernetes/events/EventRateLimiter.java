package io.wakeline.platform.kubernetes.events;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Lets each key have twelve Events at once, and then one a minute. */
final class EventRateLimiter {
    private static final long NANOS_EACH = TimeUnit.MINUTES.toNanos(1);
    private static final int BURST = 12;

    private final Map<String, Long> refilledAt = new HashMap<>();

    /** Takes one from the key's allowance, if it has any left. */
    boolean allows(String key, long now) {
        long untilRefilled = Math.max(0, refilledAt.getOrDefault(key, now) - now);
        if (untilRefilled > (BURST - 1) * NANOS_EACH) {
            return false;
        }
        refilledAt.put(key, now + untilRefilled + NANOS_EACH);
        return true;
    }

    /** Forgets the keys that have their whole allowance again. */
    void prune(long now) {
        refilledAt.values().removeIf(at -> at - now < 0);
    }
}
