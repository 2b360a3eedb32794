package io.wakeline.listen.client;

import java.util.concurrent.TimeUnit;

/** A client's connection, as its listener sees it. Called on the connection's event loop. */
public interface ClientConnection {
    /** How long a client may take over a request's head. */
    long HEAD_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** Longer than a load balancer keeps an idle connection (Google's: 600 s), so that it is the one to close. */
    long IDLE_NANOS = TimeUnit.SECONDS.toNanos(620);

    /** Closes as soon as no request is under way. */
    void drain();

    /** Closes now and returns true, if no request is under way or has been since this time. */
    boolean shed(long ifIdleSince);
}
