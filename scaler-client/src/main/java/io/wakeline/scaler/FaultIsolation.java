package io.wakeline.scaler;

import io.wakeline.time.Scheduler;
import java.util.HashSet;
import java.util.Set;

/** Keeps an exception in the work for one app or revision from ending the round for the others. Belongs to the scheduler. */
final class FaultIsolation {
    private final Scheduler scheduler;
    private final Set<Object> reported = new HashSet<>();

    FaultIsolation(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    void run(Object subject, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            report(subject, e);
        }
    }

    /** Throws it again in a task of its own, for the scheduler to log. Only a subject's first, as it may recur each round. */
    void report(Object subject, RuntimeException thrown) {
        if (reported.add(subject)) {
            scheduler.execute(() -> {
                throw new IllegalStateException("the scaler failed on " + subject, thrown);
            });
        }
    }

    void forget(Object subject) {
        reported.remove(subject);
    }
}
