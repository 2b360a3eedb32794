package io.wakeline.platform.docker;

import io.vertx.core.Vertx;
import java.util.OptionalLong;

/** A flag that clears itself after a time. Belongs to the platform's thread. */
final class ExpiringFlag {
    private final Vertx vertx;
    private final Runnable onExpiry;
    private OptionalLong timer = OptionalLong.empty();

    ExpiringFlag(Vertx vertx, Runnable onExpiry) {
        this.vertx = vertx;
        this.onExpiry = onExpiry;
    }

    boolean isSet() {
        return timer.isPresent();
    }

    /** Replaces any earlier time. */
    void setFor(long millis) {
        clear();
        timer = OptionalLong.of(vertx.setTimer(millis, due -> {
            timer = OptionalLong.empty();
            onExpiry.run();
        }));
    }

    void clear() {
        timer.ifPresent(vertx::cancelTimer);
        timer = OptionalLong.empty();
    }
}
