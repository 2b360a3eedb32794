package io.wakeline.interceptor;

import io.wakeline.hold.RevisionQueue;

/** Follows the queues, for metrics. Called on any thread. */
public interface QueueLifecycleListener {
    void opened(RevisionQueue queue);

    void coldStartEnded(RevisionQueue queue, long coldStartNanos);

    void closed(RevisionQueue queue);
}
