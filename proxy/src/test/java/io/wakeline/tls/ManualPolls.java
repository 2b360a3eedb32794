package io.wakeline.tls;

import io.wakeline.time.Scheduler;
import java.time.Duration;

/** Runs a task that schedules itself again, only when the test says so. */
public final class ManualPolls implements Scheduler {
    private Runnable next = () -> {};

    @Override
    public void execute(Runnable task) {
        task.run();
    }

    @Override
    public void after(Duration delay, Runnable task) {
        next = task;
    }

    /** Often enough for any change of a file to count. */
    public void settle() {
        for (int i = 0; i < 4; i++) {
            next.run();
        }
    }
}
