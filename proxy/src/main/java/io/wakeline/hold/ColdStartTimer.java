package io.wakeline.hold;

import io.wakeline.app.Workload;
import io.wakeline.sync.RevisionCounts;
import java.util.OptionalLong;

/** Times a revision's way from no instance to a ready one. Belongs to the gate's lock. */
public final class ColdStartTimer {
    /**
     * How far a start has come, in nanoseconds.
     *
     * @param expected what the last one took; empty before the first
     */
    public record Progress(long elapsed, OptionalLong expected) {}

    /** A start can be over between two reports. */
    private static final long TOLD_FOR_NANOS = 2_000_000_000;

    private String request = "";
    private long requestAt;
    private long endedAt;
    private OptionalLong since = OptionalLong.empty();
    private OptionalLong last = OptionalLong.empty();
    private OptionalLong requested = OptionalLong.empty();

    ColdStartTimer() {}

    /** A request waits, and no instance is ready. */
    void requested(QueueEntry entry, Workload workload, long now) {
        if (requested.isEmpty()) {
            request = workload.replicas() == 0 ? entry.holder.describe() : "";
            requestAt = now;
            requested = OptionalLong.of(now);
            since = OptionalLong.of(since.orElse(now));
        }
    }

    /** Follows the workload. If this ends a start that a request waited for, tells how long after that request. */
    OptionalLong see(Workload before, Workload next, boolean holding, long now) {
        OptionalLong took = OptionalLong.empty();
        if (next.ready() > 0) {
            last = since.isPresent() ? OptionalLong.of(now - since.getAsLong()) : last;
            took = requested.isPresent() ? OptionalLong.of(now - requested.getAsLong()) : took;
        } else if (before.replicas() == 0 && next.replicas() > 0) {
            since = OptionalLong.of(since.orElse(now)); // Another interceptor may have woken it.
        }
        if (next.ready() > 0 || (next.replicas() == 0 && !holding)) {
            end(now);
        }
        return took;
    }

    /** Adds the request that began this start. */
    RevisionCounts explain(RevisionCounts counts, long now) {
        boolean recent = !request.isEmpty() && (requested.isPresent() || now - endedAt < TOLD_FOR_NANOS);
        return recent ? counts.wokenBy(new RevisionCounts.Cause(request, Math.max(0, now - requestAt))) : counts;
    }

    /** It is over, or the last request has given up before anything was started. */
    void end(long now) {
        endedAt = requested.isPresent() ? now : endedAt;
        since = OptionalLong.empty();
        requested = OptionalLong.empty();
    }

    Progress progress(long now) {
        return new Progress(Math.max(0, now - since.orElse(now)), last);
    }
}
