package io.wakeline.listen.http1;

import io.wakeline.exchange.DeadlineTimer;
import io.wakeline.time.Clock;
import java.util.concurrent.TimeUnit;

/** Times an HTTP/1 connection between its exchanges, on the alarm that they use too. Belongs to its event loop. */
final class Http1IdleTimer {
    private static final long HEAD_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** Longer than a load balancer keeps an idle connection (Google's: 600 s), so that it is the one to close. */
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(620);

    private final DeadlineTimer timer;
    private final Clock clock;
    private final Runnable expire;
    private boolean timingHead;
    private long since;

    Http1IdleTimer(DeadlineTimer timer, Clock clock, Runnable expire) {
        this.timer = timer;
        this.clock = clock;
        this.expire = expire;
    }

    /** Runs from the first call for a head, so that a client gains nothing by sending it in drops. */
    void forHead() {
        if (!timingHead) {
            timingHead = true;
            begin(HEAD_NANOS);
        }
    }

    void headArrived() {
        timingHead = false;
    }

    void forUnwantedBody() {
        begin(HEAD_NANOS);
    }

    void forNextRequest() {
        begin(IDLE_NANOS);
    }

    boolean timingHead() {
        return timingHead;
    }

    boolean beganBefore(long time) {
        return time - since > 0;
    }

    private void begin(long nanos) {
        since = clock.nanos();
        timer.set(since + nanos, expire);
    }
}
