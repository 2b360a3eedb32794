package io.wakeline.exchange;

import io.wakeline.app.Workload;
import io.wakeline.hold.AdmissionResult;
import io.wakeline.hold.QueueEntry;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.settings.Keys;

/**
 * Waits in a revision's queue in place of requests that were sent the waiting page or went to a fallback, so that the
 * wake of the revision and of what it needs goes on.
 * A queue has at most one, until the revision is scaled up. Belongs to its loop.
 */
final class WakePlaceholder implements QueueEntry.Request {
    private static final long POLL_MILLIS = 50;

    private final LoopContext loopContext;
    private final RevisionQueue queue;
    private final long due;
    private final QueueEntry entry = new QueueEntry(this, false, 0, 0);
    private boolean removed;

    private WakePlaceholder(LoopContext loopContext, RevisionQueue queue, long due) {
        this.loopContext = loopContext;
        this.queue = queue;
        this.due = due;
    }

    /** Call it before the request leaves. {@code due} is when that would have timed out. */
    static void enqueue(LoopContext loopContext, RevisionQueue queue, long due) {
        if (stillAsleep(queue) && !queue.hasPlaceholder.getAndSet(true)) {
            WakePlaceholder placeholder = new WakePlaceholder(loopContext, queue, due);
            if (queue.enqueue(placeholder.entry, loopContext.clock().nanos()) == AdmissionResult.HELD) {
                placeholder.poll();
            } else {
                placeholder.remove();
            }
        }
    }

    /**
     * Takes the place of an entry that has timed out, so that it may go to a fallback. Returns false if it may not yet,
     * because the queue's result is on the way. Acting on that sets the timer again.
     */
    static boolean replace(
            LoopContext loopContext, RevisionQueue queue, QueueEntry entry, RequestPhase phase, long now) {
        if (phase != RequestPhase.HELD) {
            return true;
        }
        // An app with a fallback has a short hold-timeout, in which what it needs could never start.
        enqueue(
                loopContext,
                queue,
                now + queue.workload().settings().get(Keys.PROGRESS_DEADLINE).toNanos());
        return queue.removeIfHeld(entry, now);
    }

    /** At zero, or on its way there. An exclusive app whose start nobody waits for would lose its turn. */
    private static boolean stillAsleep(RevisionQueue queue) {
        Workload workload = queue.workload();
        return workload.replicas() == 0
                || queue.wakeable()
                || (workload.ready() == 0 && workload.exclusive().isPresent());
    }

    private void poll() {
        if (removed || !stillAsleep(queue) || loopContext.clock().nanos() - due > 0) {
            remove();
        } else {
            loopContext.after(POLL_MILLIS, this::poll);
        }
    }

    @Override
    public void onAdmission(AdmissionResult admission) {
        loopContext.loop().execute(this::remove);
    }

    private void remove() {
        if (!removed) {
            removed = true;
            queue.remove(entry, loopContext.clock().nanos());
            queue.hasPlaceholder.set(false);
        }
    }
}
