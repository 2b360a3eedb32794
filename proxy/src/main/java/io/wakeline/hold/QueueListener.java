package io.wakeline.hold;

import java.util.function.BooleanSupplier;

/** What a queue needs from outside. Called on any thread, and must not block. */
public interface QueueListener {
    /** Scales the revision up from zero, and keeps trying while {@code needed}, which the scheduler asks. */
    void wake(RevisionQueue queue, String why, BooleanSupplier needed);

    /** An instance that is out of rotation has finished its last request. */
    void drained(RevisionQueue queue);

    /** An instance refused a connection. It stays out of rotation until {@link RevisionQueue#markReachable}. */
    void unreachable(RevisionQueue queue, TrackedInstance instance);

    /** A new instance is in slow start. Call {@link RevisionQueue#raiseSlowStartLimit} in a second. */
    void slowStartLimited(RevisionQueue queue, TrackedInstance instance);

    /** Other queues do not say when they free sockets, so call {@link RevisionQueue#retryDispatch} soon. */
    void lacksSockets(RevisionQueue queue);

    /** The first instance is ready, this long after a request found none. */
    void coldStartEnded(RevisionQueue queue, long nanos);
}
