package io.wakeline.platform.docker;

import io.vertx.core.Vertx;

/**
 * The time after another has started a container in which Compose may be waiting for it, to start the services that
 * depend on it. Belongs to the platform's thread.
 */
final class ComposeHandover {
    /** Time for Compose to see that a container is healthy or has completed, and to start the next. */
    private static final long NOTICE_MILLIS = 3000;

    /** Podman without systemd never runs a healthcheck. */
    private static final long LONGEST_FIRST_CHECK_MILLIS = 300_000;

    private final ExpiringFlag underWay;

    ComposeHandover(Vertx vertx, Runnable onEnd) {
        underWay = new ExpiringFlag(vertx, onEnd);
    }

    boolean isUnderWay() {
        return underWay.isSet();
    }

    void begin(Container container) {
        boolean unchecked = container.healthcheck().isPresent()
                && container.health() == Container.Health.UNKNOWN
                && container.status() == Container.Status.RUNNING;
        underWay.setFor(unchecked ? LONGEST_FIRST_CHECK_MILLIS : NOTICE_MILLIS);
    }

    void follow(Container before, Container now) {
        if (underWay.isSet() && now.health() != Container.Health.UNKNOWN && now.health() != before.health()) {
            underWay.setFor(NOTICE_MILLIS);
        }
    }

    void end() {
        underWay.clear();
    }
}
