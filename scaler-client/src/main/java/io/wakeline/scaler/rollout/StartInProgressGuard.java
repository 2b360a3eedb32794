package io.wakeline.scaler.rollout;

import io.wakeline.app.Workload;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/**
 * Lets a local start that requests wait for finish, before a later edit that cannot run beside it takes over. Otherwise
 * edits that come faster than the app starts would serve nobody.
 *
 * <p>A start may also hang, and the edit be its fix, so the wait has a limit. That doubles each time it is reached in
 * a row, so an app that starts at all serves in the end. Belongs to the scheduler.
 */
public final class StartInProgressGuard {
    private static final long FIRST_LIMIT_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int MOST_DOUBLINGS = 10;

    private OptionalLong launchedAt = OptionalLong.empty();
    private int doublings;
    private boolean awaited;
    private boolean unready;

    /** Each round, with the number of requests that are held for it. */
    public void observe(Workload workload, int held, long now) {
        boolean launched = workload.instances().stream().anyMatch(instance -> !instance.terminating());
        launchedAt = launched ? OptionalLong.of(launchedAt.orElse(now)) : OptionalLong.empty();
        awaited = held > 0 && workload.replicas() > 0 && workload.obstacle().isEmpty();
        doublings = workload.ready() > 0 ? 0 : doublings;
        unready = launched && workload.ready() == 0;
    }

    public boolean protects(long now) {
        return awaited && now - launchedAt.orElse(now) < FIRST_LIMIT_NANOS << doublings;
    }

    /** It is next after the other. If that is still starting for its requests when the turn comes, it ran out of time. */
    public void follow(StartInProgressGuard earlier) {
        doublings = Math.min(MOST_DOUBLINGS, earlier.doublings + (earlier.awaited && earlier.unready ? 1 : 0));
    }
}
