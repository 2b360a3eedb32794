package io.wakeline.interceptor;

import io.wakeline.app.RevisionId;
import io.wakeline.hold.QueueListener;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.TrackedInstance;
import io.wakeline.scaler.Waker;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Does what queues ask for: wakes revisions, hurries the scaler, and probes instances that refused a connection. */
public record QueueEventHandler(
        Waker waker,
        Runnable requestRound,
        Consumer<RevisionId> notifyKeda,
        ConnectProbe prober,
        QueueLifecycleListener observer,
        Clock clock,
        Scheduler scheduler)
        implements QueueListener {
    private static final long FIRST_PROBE_MILLIS = 10;
    private static final long SLOWEST_PROBE_MILLIS = 100;
    private static final Duration SOCKET_RETRY = Duration.ofMillis(50);

    /** About five seconds of refusals. It is told again each time, since its own check may have found nothing wrong. */
    private static final int TRIES_BEFORE_TELLING = 50;

    @Override
    public void wake(RevisionQueue queue, String why, BooleanSupplier needed) {
        if (queue.workload().exclusive().isPresent()) {
            requestRound.run(); // Only the scaler knows whose turn it is.
            return;
        }
        waker.wake(queue.id(), why, needed);
        if (queue.workload().scaledByKeda()) {
            notifyKeda.accept(queue.id());
        }
        if (queue.workload().ready() > 0) {
            requestRound.run(); // A sleep may be under way, and there is still time to call it off.
        }
    }

    @Override
    public void drained(RevisionQueue queue) {
        requestRound.run();
    }

    @Override
    public void unreachable(RevisionQueue queue, TrackedInstance tracked) {
        probeAfter(FIRST_PROBE_MILLIS, 0, queue, tracked);
    }

    @Override
    public void slowStartLimited(RevisionQueue queue, TrackedInstance tracked) {
        scheduler.after(Duration.ofSeconds(1), () -> queue.raiseSlowStartLimit(tracked, clock.nanos()));
    }

    @Override
    public void lacksSockets(RevisionQueue queue) {
        scheduler.after(SOCKET_RETRY, () -> queue.retryDispatch(clock.nanos()));
    }

    @Override
    public void coldStartEnded(RevisionQueue queue, long nanos) {
        observer.coldStartEnded(queue, nanos);
    }

    private void probeAfter(long millis, int tries, RevisionQueue queue, TrackedInstance tracked) {
        scheduler.after(Duration.ofMillis(millis), () -> {
            if (!queue.isReady(tracked)) {
                // Should the platform offer it again, it starts with a clean record.
                queue.markReachable(tracked, clock.nanos());
                return;
            }
            prober.accepts(tracked.address()).thenAccept(accepts -> {
                if (accepts) {
                    queue.markReachable(tracked, clock.nanos());
                } else {
                    if (tries > 0 && tries % TRIES_BEFORE_TELLING == 0) {
                        waker.unreachable(queue.id(), tracked.id());
                    }
                    probeAfter(Math.min(2 * millis, SLOWEST_PROBE_MILLIS), tries + 1, queue, tracked);
                }
            });
        });
    }
}
