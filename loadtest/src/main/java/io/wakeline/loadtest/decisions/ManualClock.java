package io.wakeline.loadtest.decisions;

import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;

/** A clock that moves a second at a time, and a scheduler that runs on the caller's thread. */
final class ManualClock implements Clock, Scheduler {
    static final long SECOND = 1_000_000_000;

    private record Timed(long at, Runnable task) {}

    private final Queue<Runnable> due = new ArrayDeque<>();
    private final Queue<Timed> later = new PriorityQueue<>(Comparator.comparingLong(Timed::at));
    private long now;

    @Override
    public long nanos() {
        return now;
    }

    @Override
    public void execute(Runnable task) {
        due.add(task);
    }

    @Override
    public void after(Duration delay, Runnable task) {
        later.add(new Timed(now + delay.toNanos(), task));
    }

    void passSecond() {
        now += SECOND;
        while (!later.isEmpty() && later.element().at() <= now) {
            due.add(later.remove().task());
        }
    }

    void runDue() {
        while (!due.isEmpty()) {
            due.remove().run();
        }
    }
}
