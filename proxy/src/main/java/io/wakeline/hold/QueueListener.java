package io.wakeline.hold;

import java.util.function.BooleanSupplier;

/** What a gate needs from outside. Called on any thread, and must not block. */
public interface QueueListener {
    /** Raises it from zero, and goes on trying for as long as that is {@code needed}, which the scheduler asks. */
    void wake(RevisionQueue queue, String why, BooleanSupplier needed);

    /** An instance that is out of rotation has finished its last request. */
    void drained(RevisionQueue queue);

    /** An instance refused a connection. It stays out of rotation until {@link RevisionQueue#markReachable}. */
    void unreachable(RevisionQueue queue, TrackedInstance tracked);

    /** An instance takes only part of a backlog, until {@link RevisionQueue#raiseSlowStartLimit} a second from now. */
    void slowStartLimited(RevisionQueue queue, TrackedInstance tracked);

    /** The line waits for sockets. Other gates do not tell when they free some, so call {@link RevisionQueue#retryDispatch} soon. */
    void lacksSockets(RevisionQueue queue);

    /** The first instance is ready, this long after a request found none. */
    void coldStartEnded(RevisionQueue queue, long nanos);
}
