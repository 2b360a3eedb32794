package io.wakeline.exchange.side;

import io.netty.util.concurrent.EventExecutor;
import io.wakeline.time.Clock;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One timer that is cheap to move. Belongs to its event loop.
 *
 * <p>Moving it later only writes a field: the task that is already scheduled finds the new time and waits on. So the
 * requests of a kept-alive connection, which share a timer, do not touch the loop's timer queue.
 */
public final class DeadlineTimer implements Runnable {
    private final EventExecutor loop;
    private final Clock clock;
    private @Nullable Runnable action;
    private @Nullable Future<?> task;
    private long due;
    private long taskDue;

    public DeadlineTimer(EventExecutor loop, Clock clock) {
        this.loop = loop;
        this.clock = clock;
    }

    /** Replaces whatever was set before. */
    public void set(long due, Runnable action) {
        this.due = due;
        this.action = action;
        if (task == null || due - taskDue < 0) {
            schedule();
        }
    }

    public void cancel() {
        action = null;
        if (task != null) {
            task.cancel(false);
            task = null;
        }
    }

    private void schedule() {
        if (task != null) {
            task.cancel(false);
        }
        taskDue = due;
        task = loop.schedule(this, due - clock.nanos(), TimeUnit.NANOSECONDS);
    }

    @Override
    public void run() {
        task = null;
        Runnable current = action;
        if (current != null && due - clock.nanos() > 0) {
            schedule();
        } else if (current != null) {
            action = null;
            current.run();
        }
    }
}
