package io.wakeline.hold;

import io.wakeline.app.Workload;
import io.wakeline.sync.RevisionCounts;
import java.util.List;
import java.util.OptionalLong;

/** Times a revision's way from no instance to a ready one. Belongs to the queue's lock. */
final class ColdStartTimer {

    /** How long the waking request is still reported after a start, which can be over between two reports. */
    private static final long CAUSE_REPORTED_NANOS = 2_000_000_000;

    private String request = "";
    private long requestAt;
    private long endedAt;
    /** A resume is no cold start, and says nothing of how long one takes. */
    private boolean resuming;

    private OptionalLong startedAt = OptionalLong.empty();
    private OptionalLong lastDuration = OptionalLong.empty();
    private OptionalLong requested = OptionalLong.empty();

    ColdStartTimer() {}

    /** A request waits, and no instance is ready. */
    void requested(QueueEntry entry, Workload workload, long now) {
        if (requested.isEmpty()) {
            request = workload.replicas() == 0 ? entry.request.describe() : "";
            requestAt = now;
            requested = OptionalLong.of(now);
            startedAt = OptionalLong.of(startedAt.orElse(now));
        }
    }

    /** Follows the workload. If this ends a start that a request waited for, tells how long after that request. */
    OptionalLong update(Workload before, Workload next, boolean holding, long now) {
        OptionalLong took = OptionalLong.empty();
        resuming = before.paused() ? next.started() : resuming && next.replicas() > 0 && before.ready() == 0;
        if (next.ready() > 0 && !resuming) {
            lastDuration = startedAt.isPresent() ? OptionalLong.of(now - startedAt.getAsLong()) : lastDuration;
            took = requested.isPresent() ? OptionalLong.of(now - requested.getAsLong()) : took;
        } else if (before.replicas() == 0 && next.replicas() > 0) {
            startedAt = OptionalLong.of(startedAt.orElse(now)); // Another interceptor may have woken it.
        }
        if (next.ready() > 0 || (next.replicas() == 0 && !holding)) {
            end(now);
        }
        return took;
    }

    /** Adds the request that began this start. */
    RevisionCounts withCause(RevisionCounts counts, long now) {
        boolean recent = !request.isEmpty() && (requested.isPresent() || now - endedAt < CAUSE_REPORTED_NANOS);
        return recent ? counts.wokenBy(new RevisionCounts.Cause(request, Math.max(0, now - requestAt))) : counts;
    }

    /** The start is over, or the last request has given up before anything was started. */
    void end(long now) {
        endedAt = requested.isPresent() ? now : endedAt;
        startedAt = OptionalLong.empty();
        requested = OptionalLong.empty();
    }

    StartProgress progress(boolean fromSleep, long now) {
        return new StartProgress(Math.max(0, now - startedAt.orElse(now)), lastDuration, fromSleep, List.of());
    }
}
