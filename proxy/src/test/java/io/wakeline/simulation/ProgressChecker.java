package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.SECOND;

import io.wakeline.settings.Keys;
import io.wakeline.sync.ScalerOrders;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The leader keeps collecting, a wake is never lost, and no request waits while a pod could serve it. */
final class ProgressChecker {
    /** A round each second, which waits half a second at most. */
    private static final long LONGEST_BETWEEN_ROUNDS = 2 * SECOND;

    /** Above the longest watch lag, and the 2 s for which a lender keeps a dead borrower's slots. */
    private static final long LONGEST_WAIT_FOR_IDLE_POD = 4 * SECOND;

    /** A new pod takes twice as much of a backlog each second. */
    private static final long LONGEST_WAIT_FOR_BUSY_POD = 10 * SECOND;

    /** A drain ends 5.5 s after its interceptor has seen the write and the controller's answer to it. */
    private static final long LONGEST_DRAIN = 12 * SECOND;

    private final SimulatedCluster cluster;
    private final VirtualTime time;
    private final Set<SimulatedInterceptor> withRequests = new HashSet<>();
    private final Map<QueueChecker, Long> unexcusedAt = new HashMap<>();
    private final Map<QueueChecker, Long> heldForEnvironment = new HashMap<>();

    ProgressChecker(SimulatedCluster cluster) {
        this.cluster = cluster;
        this.time = cluster.time;
    }

    void start() {
        time.afterEachStep(() -> {
            for (SimulatedInterceptor node : cluster.nodes) {
                // This runs at every step. After the last request it runs once more, to see that nothing is held.
                if (!node.requests.isEmpty()) {
                    withRequests.add(node);
                } else if (!withRequests.remove(node)) {
                    continue;
                }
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
            node.queues.values().forEach(this::checkLongWait);
        }
    }

    private void checkLongWait(QueueChecker queue) {
        if (queue.held.isEmpty() || time.now() - queue.held.first().sentAt < LONGEST_WAIT_FOR_IDLE_POD) {
            return;
        }
        if (cluster.turns.isAskedToYield(queue.app)) {
            return;
        }
        cluster.counts.count(Check.LONG_WAIT);
        SimulatedRequest request = queue.held.first();
        if (request.toEntry && cluster.environment.isStartingFor(queue.node)) {
            heldForEnvironment.put(queue, time.now());
        }
        if (time.now() - heldForEnvironment.getOrDefault(queue, -MINUTE) < LONGEST_WAIT_FOR_BUSY_POD) {
            return;
        }
        queue.app.pods.stream()
                .filter(pod -> couldServe(pod, request))
                .findFirst()
                .ifPresent(pod -> requireExcuse(queue, request, pod));
    }

    private boolean couldServe(FakePod pod, SimulatedRequest request) {
        long waited = time.now() - Math.max(request.sentAt, request.node.loop.runningSince());
        boolean idle =
                pod.requests.isEmpty() && Math.min(waited, time.now() - pod.lastUsed) >= LONGEST_WAIT_FOR_IDLE_POD;
        long seenSince = Math.max(pod.phaseSince, request.node.platform.listArrivesAt);
        boolean hasRoom = request.app.settings.get(Keys.MAX_CONCURRENCY).isEmpty()
                && Math.min(waited, time.now() - seenSince) >= LONGEST_WAIT_FOR_BUSY_POD;
        return pod.ready() && pod.listening() && (idle || hasRoom);
    }

    private void requireExcuse(QueueChecker queue, SimulatedRequest request, FakePod pod) {
        SimulatedInterceptor node = queue.node;
        Consumer<Optional<Excuse>> require = excuse -> {
            // Just after a drain, a request may still wait half a second for its lender. So it must be seen twice.
            if (!cluster.counts.excuse(excuse)) {
                Long before = unexcusedAt.put(queue, time.now());
                time.require(
                        before == null || time.now() - before > SECOND,
                        () -> request + " waits on " + node + " while " + pod + " could serve it");
            }
        };
        if (!node.loop.running()) {
            require.accept(Optional.of(Excuse.INTERCEPTOR_PAUSED));
        } else if (queue.queue().workload().instances().stream()
                .noneMatch(seen -> seen.id().equals(pod.id) && seen.ready())) {
            require.accept(Optional.of(Excuse.POD_NOT_SEEN).filter(any -> node.platform.staleAt(time.now())));
        } else {
            // With a fault, the write that would end the drain may not get through.
            boolean inTime = time.now() - Math.max(cluster.faultsUntil, request.sentAt) < LONGEST_DRAIN;
            node.interceptor.sync(ScalerOrders.NONE).thenAccept(report -> {
                boolean drained = report.drains().getOrDefault(queue.app.id, Set.of()).stream()
                        .anyMatch(drain -> drain.toZero() || drain.instances().contains(pod.id));
                if (queue.held.contains(request)) {
                    require.accept(Optional.of(Excuse.POD_DRAINED).filter(any -> drained && inTime));
                }
            });
        }
    }
}
