package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.SECOND;

import io.wakeline.sync.CountsReport;
import io.wakeline.sync.RevisionCounts;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** The promises that concern the whole cluster. {@link QueueChecker} has those of a queue, and {@link ScalerChecker} those of a scaler. */
final class ClusterChecker {
    private static final long LONGEST_BETWEEN_ROUNDS = 3 * SECOND;
    private static final long LONGEST_NEEDLESS_WAIT = 20 * SECOND;

    /** How often each known limit has excused a request that met a removal. */
    final Map<String, Integer> excused = new TreeMap<>();

    private final SimulatedCluster cluster;
    private final VirtualTime time;

    ClusterChecker(SimulatedCluster cluster) {
        this.cluster = cluster;
        this.time = cluster.time;
    }

    void start() {
        time.afterEachStep(() -> {
            for (SimulatedInterceptor node : cluster.nodes) {
                node.queues.values().forEach(QueueChecker::checkWake);
            }
        });
        everySecond();
    }

    private void everySecond() {
        time.after(SECOND, this::everySecond);
        for (SimulatedInterceptor node : cluster.nodes) {
            if (node.election.epoch().isEmpty() || !node.loop.running()) {
                node.scalerChecker.lastRoundAt = time.now();
            }
            time.require(
                    time.now() - node.scalerChecker.lastRoundAt <= LONGEST_BETWEEN_ROUNDS,
                    () -> node + " leads, and has stopped collecting");
            node.queues.values().forEach(this::checkNobodyWaitsForNothing);
        }
    }

    private void checkNobodyWaitsForNothing(QueueChecker checker) {
        long since = time.now() - LONGEST_NEEDLESS_WAIT;
        if (checker.held.isEmpty()
                || checker.held.first().sentAt > since
                || cluster.faultsUntil > since - LONGEST_NEEDLESS_WAIT) {
            return;
        }
        for (FakePod pod : checker.app.pods) {
            time.require(
                    !pod.ready() || !pod.listening() || !pod.requests.isEmpty() || pod.lastUsed > since,
                    () -> checker.held.first() + " waits on " + checker.node + " while " + pod + " is ready and idle");
        }
    }

    void onReport(SimulatedInterceptor node, CountsReport report) {
        node.queues.forEach(
                (id, checker) -> checker.checkCounts(report.counts().getOrDefault(id, RevisionCounts.NONE)));
    }

    /** No instance that Wakeline removes has a request or is given one. */
    void checkRemoval(SimulatedRequest request, FakePod pod, String how) {
        ReplicaWrite write = Objects.requireNonNull(pod.removedBy);
        Optional<String> limit = knownLimit(request, pod, write);
        limit.ifPresent(name -> excused.merge(name, 1, Integer::sum));
        time.require(
                limit.isPresent(), () -> pod + " " + how + " " + request + " from " + request.node + ", by " + write);
    }

    /** Each of these is explained in docs/architecture.md. */
    private Optional<String> knownLimit(SimulatedRequest request, FakePod pod, ReplicaWrite write) {
        SimulatedInterceptor node = request.node;
        if (write.sender == null) {
            return Optional.of("another writer");
        }
        if (pod.unreadySince >= write.landedAt) {
            return Optional.of("unready after the write");
        }
        if (!write.counted.contains(node)) {
            // Once the write is long through, there is no drain left to tell of.
            long toldAt =
                    write.drain == null ? Long.MAX_VALUE : node.couldKnow.getOrDefault(write.drain, Long.MAX_VALUE);
            if (toldAt >= request.grantedAt || toldAt > write.landedAt + SECOND) {
                return Optional.of("an interceptor that could not know");
            }
        }
        boolean blind = node.platform.lost() || node.platform.listedAt > request.grantedAt - 2 * SECOND;
        boolean sawLaterWrite =
                node.queueChecker(request.app).queue().workload().version() > write.version;
        return blind && sawLaterWrite && request.grantedAt > write.landedAt + 5 * SECOND
                ? Optional.of("watch lost after an undone write")
                : Optional.empty();
    }
}
