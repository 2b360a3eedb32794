package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;

import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One process's thread and clock. The clock starts anywhere, so that it may wrap around during a run. */
final class FakeScheduler implements Scheduler, Clock {
    private final VirtualTime time;
    private final List<Runnable> overdue = new ArrayList<>();
    private final NavigableMap<Long, Long> jumps = new TreeMap<>();
    private long offset;
    private boolean paused;
    private boolean dead;
    private long runningSince;

    FakeScheduler(VirtualTime time) {
        this.time = time;
        offset = time.chance(25) ? Long.MAX_VALUE - time.now() - time.between(0, 3 * MINUTE) : time.anyLong();
        runningSince = time.now();
    }

    @Override
    public long nanos() {
        return time.now() + offset;
    }

    @Override
    public Instant wall() {
        return Instant.EPOCH.plusNanos(time.now());
    }

    @Override
    public void execute(Runnable task) {
        after(0, task);
    }

    @Override
    public void after(Duration delay, Runnable task) {
        after(delay.toNanos(), task);
    }

    void after(long delay, Runnable task) {
        time.after(delay, () -> {
            if (paused) {
                overdue.add(task);
            } else if (!dead) {
                task.run();
            }
        });
    }

    /** With {@code clockStops} it is a suspended machine, and the process cannot tell that time has passed. */
    void pause(long span, boolean clockStops) {
        paused = true;
        time.after(span, () -> {
            offset -= clockStops ? span : 0;
            paused = false;
            runningSince = time.now();
            if (!dead) {
                overdue.forEach(Runnable::run);
            }
            overdue.clear();
        });
    }

    void jump(long span) {
        offset += span;
        jumps.merge(time.now(), span, Long::sum);
    }

    long jumpedSince(long when) {
        return jumps.tailMap(when).values().stream().mapToLong(Long::longValue).sum();
    }

    void kill() {
        dead = true;
    }

    boolean dead() {
        return dead;
    }

    boolean running() {
        return !paused && !dead;
    }

    long runningSince() {
        return runningSince;
    }
}
