package io.wakeline.listen.http1;

import io.wakeline.exchange.side.DeadlineTimer;
import io.wakeline.listen.client.ClientConnection;
import io.wakeline.time.Clock;

/** Times an HTTP/1 connection between its exchanges, on the timer that they use too. Belongs to its event loop. */
final class Http1IdleTimer {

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

    /** Runs from the first call for a head, so that a client gains nothing by sending it slowly. */
    void forHead() {
        if (!timingHead) {
            timingHead = true;
            begin(ClientConnection.HEAD_NANOS);
        }
    }

    void headArrived() {
        timingHead = false;
    }

    void forUnwantedBody() {
        begin(ClientConnection.HEAD_NANOS);
    }

    void forNextRequest() {
        begin(ClientConnection.IDLE_NANOS);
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
