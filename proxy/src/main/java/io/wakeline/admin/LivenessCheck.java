package io.wakeline.admin;

import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the threads that are stuck or dead, by giving each a task every second and seeing whether it is run.
 *
 * <p>It counts its own checks and reads no clock, so a pause of the whole process is no thread's fault. The checks need a
 * scheduler that does nothing else. Any thread may add a target or ask.
 */
public final class LivenessCheck {
    private static final Logger LOG = LoggerFactory.getLogger(LivenessCheck.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);

    /** As long as a Lease lasts, so a leader that is only slow is no worse off than one that is cut off. */
    private static final int MISSES_WHEN_STUCK = 10;

    private final List<Target> targets = new CopyOnWriteArrayList<>();
    private final Scheduler scheduler;

    public LivenessCheck(Scheduler scheduler) {
        this.scheduler = scheduler;
        scheduler.after(PERIOD, this::checkAll);
    }

    /** Starts to watch. {@code name} is the subject of a sentence, such as "the control thread". */
    public Target watch(String name, Executor executor) {
        Target target = new Target(name, executor);
        targets.add(target);
        return target;
    }

    /** A sentence for each target that is stuck. */
    public List<String> faults() {
        return targets.stream().filter(Target::stuck).map(Target::fault).toList();
    }

    public boolean healthy() {
        return targets.stream().noneMatch(Target::stuck);
    }

    private void checkAll() {
        scheduler.after(PERIOD, this::checkAll);
        targets.forEach(Target::check);
    }

    /** One thread or loop. It has at most one of these tasks waiting. */
    public static final class Target {
        private final String name;
        private final Executor executor;
        private volatile boolean answered = true;
        private volatile boolean stuck;
        private int missedChecks;

        private Target(String name, Executor executor) {
            this.name = name;
            this.executor = executor;
        }

        public boolean stuck() {
            return stuck;
        }

        private String fault() {
            return name + " has made no progress for " + MISSES_WHEN_STUCK + " s";
        }

        private void check() {
            if (!answered) {
                if (++missedChecks == MISSES_WHEN_STUCK) {
                    stuck = true;
                    LOG.error("Unhealthy: {}", fault());
                }
                return;
            }
            if (stuck) {
                stuck = false;
                LOG.info("Recovered: {} works again", name);
            }
            missedChecks = 0;
            answered = false;
            try {
                executor.execute(() -> answered = true);
            } catch (RejectedExecutionException dead) {
                // It never answers, like one that is stuck.
            }
        }
    }
}
