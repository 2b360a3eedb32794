package io.wakeline.simulation;

import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** True time, the one source of chance, and the log. Everything in a cluster happens as an event here, on one thread. */
final class VirtualTime {
    static final long MS = 1_000_000;
    static final long SECOND = 1000 * MS;
    static final long MINUTE = 60 * SECOND;
    private static final int MOST_STEPS = 5_000_000;

    private record Event(long at, long order, Runnable task) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
        }
    }

    final EventLog log;
    private final SplittableRandom random;
    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private Runnable afterEachStep = () -> {};
    private @Nullable String broken;
    private long now;
    private long scheduled;

    VirtualTime(long seed) {
        random = new SplittableRandom(seed);
        log = new EventLog(seed);
    }

    long now() {
        return now;
    }

    void after(long delay, Runnable task) {
        events.add(new Event(now + delay, scheduled++, task));
    }

    void afterEachStep(Runnable check) {
        afterEachStep = check;
    }

    void run(long span) {
        runUntil(span, () -> false);
    }

    void await(String what, long limit, BooleanSupplier condition) {
        if (!runUntil(limit, condition)) {
            throw log.failure("after " + EventLog.time(limit) + " s, still waiting until " + what, null);
        }
    }

    private boolean runUntil(long limit, BooleanSupplier condition) {
        long end = now + limit;
        while (broken == null && !condition.getAsBoolean()) {
            if (events.isEmpty() || events.element().at() > end) {
                now = end;
                return false;
            }
            step(events.remove());
        }
        if (broken != null) {
            throw log.failure(broken, null);
        }
        return true;
    }

    private void step(Event event) {
        now = event.at();
        try {
            event.task().run();
            afterEachStep.run();
        } catch (RuntimeException e) {
            throw log.failure("a task threw " + e, e);
        }
        require(scheduled < MOST_STEPS, () -> "something spins");
    }

    /** Ends the run after this step. It does not throw, because a future on the way up would swallow that. */
    void require(boolean kept, Supplier<String> otherwise) {
        if (!kept && broken == null) {
            broken = otherwise.get();
            note("BROKEN: " + broken);
        }
    }

    void note(String line) {
        log.add(now, line);
    }

    long anyLong() {
        return random.nextLong();
    }

    /** Both ends included. Built on the raw stream, which is the same on every JDK. */
    long between(long least, long most) {
        return least + Math.floorMod(anyLong(), most - least + 1);
    }

    boolean chance(int percent) {
        return between(0, 99) < percent;
    }

    <T> T oneOf(List<T> choices) {
        return choices.get((int) between(0, choices.size() - 1));
    }
}
