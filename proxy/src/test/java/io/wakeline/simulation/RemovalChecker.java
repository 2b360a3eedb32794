package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.SECOND;

import io.wakeline.app.Workload;
import io.wakeline.sync.DrainOrder;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** No pod is removed while it has a request or runs a job, or is given a request afterwards. */
final class RemovalChecker {
    /** An interceptor ends a drain this long after it has seen the write. */
    private static final long DRAIN_SETTLING = 5 * SECOND;

    private final VirtualTime time;
    private final CheckCounts counts;

    /** A pod counts once, however many requests meet its removal. */
    private final Set<FakePod> excusedPods = new HashSet<>();

    RemovalChecker(VirtualTime time, CheckCounts counts) {
        this.time = time;
        this.counts = counts;
    }

    void onRemoval(FakePod pod) {
        counts.count(Check.REMOVAL);
        pod.requests.forEach(request -> requireExcuse(request, pod, "was removed with"));
        SimulatedInterceptor scaler = Objects.requireNonNull(pod.removedBy).sender;
        if (scaler != null && pod.jobsStarted > 0) {
            checkJobs(pod, scaler);
        }
    }

    private void checkJobs(FakePod pod, SimulatedInterceptor scaler) {
        counts.count(Check.REMOVAL_AFTER_JOB);
        Optional<Excuse> failedStart = pod.jobs.stream()
                .findFirst()
                .filter(request -> pod.lastCheckFailed && scaler.scalerChecker.neverSawReady(pod, request.app))
                .map(request -> Excuse.TAKEN_FOR_FAILED_START);
        if (!counts.excuse(failedStart)) {
            pod.jobs.forEach(request -> requireExcuse(request, pod, "was removed with the job of"));
        }
    }

    void onGrant(SimulatedRequest request, FakePod pod) {
        if (pod.removedBy != null) {
            time.require(
                    seenWorkload(request).instances().stream()
                            .anyMatch(seen -> seen.id().equals(pod.id) && !seen.terminating()),
                    () -> request.node + " has seen the removal of " + pod + ", and gave it " + request);
            requireExcuse(request, pod, "had been removed and was given");
        }
    }

    private void requireExcuse(SimulatedRequest request, FakePod pod, String how) {
        ReplicaWrite write = Objects.requireNonNull(pod.removedBy);
        Optional<Excuse> excuse = excuse(request, pod, write);
        time.require(
                excuse.isPresent(), () -> pod + " " + how + " " + request + " from " + request.node + ", by " + write);
        if (excusedPods.add(pod)) {
            counts.excuse(excuse);
        }
    }

    private static Optional<Excuse> excuse(SimulatedRequest request, FakePod pod, ReplicaWrite write) {
        SimulatedInterceptor node = request.node;
        if (write.sender == null) {
            return Optional.of(Excuse.ANOTHER_WRITER);
        }
        DrainOrder drain = write.drain;
        if (drain != null
                && !drain.toZero()
                && !drain.instances().contains(pod.id)
                && pod.removedUnreadySince >= write.landedAt) {
            return Optional.of(Excuse.UNREADY_AFTER_WRITE);
        }
        if (drain != null && !write.counted.contains(node)) {
            long toldAt = node.couldKnow.getOrDefault(drain, Long.MAX_VALUE);
            // Once the write is long through, there is no drain left to tell of.
            if (toldAt >= request.grantedAt || toldAt > write.landedAt + SECOND) {
                return Optional.of(Excuse.UNINFORMED_INTERCEPTOR);
            }
        }
        Workload seen = seenWorkload(request);
        boolean sawUndo = seen.version() > write.version && seen.replicas() > write.replicas;
        return sawUndo
                        && node.platform.staleAt(request.grantedAt)
                        && request.grantedAt > write.landedAt + DRAIN_SETTLING
                ? Optional.of(Excuse.WATCH_LOST_AFTER_UNDO)
                : Optional.empty();
    }

    private static Workload seenWorkload(SimulatedRequest request) {
        return request.node.queueChecker(request.app).queue().workload();
    }
}
