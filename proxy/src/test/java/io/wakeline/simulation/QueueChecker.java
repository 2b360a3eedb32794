package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;

import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.hold.AdmissionResult;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.settings.Keys;
import io.wakeline.sync.RevisionCounts;
import io.wakeline.sync.RevisionOrder;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The simulation's own counts for one queue, kept without the queue's help, and the promises that they can check. */
final class QueueChecker {
    private static final long AT_ONCE = 10 * MS;
    private static final long LONGEST_WAKE_PAUSE = SECOND + AT_ONCE;

    final SimulatedInterceptor node;
    final FakeDeployment app;
    final NavigableSet<SimulatedRequest> held = new TreeSet<>(Comparator.comparingInt(request -> request.number));
    final Map<String, Integer> busy = new HashMap<>();
    private final VirtualTime time;
    private final CheckCounts counts;

    @Nullable
    RevisionQueue queue;

    int wakesUnderWay;
    long lastActive = -1;
    private long lastWake = -MINUTE;
    private long strandedSince = -1;
    private OptionalLong refuseUntil = OptionalLong.empty();

    QueueChecker(VirtualTime time, CheckCounts counts, SimulatedInterceptor node, FakeDeployment app) {
        this.time = time;
        this.counts = counts;
        this.node = node;
        this.app = app;
    }

    RevisionQueue queue() {
        return Objects.requireNonNull(queue);
    }

    boolean idle() {
        return held.isEmpty() && busy.isEmpty();
    }

    void grant(SimulatedRequest request, FakePod pod) {
        time.require(
                held.isEmpty() || held.first().number >= request.number,
                () -> request + " overtook " + held.first() + " on " + node);
        held.remove(request);
        int load = busy.merge(pod.id, 1, Integer::sum);
        time.require(
                load <= app.settings.get(Keys.MAX_CONCURRENCY).orElse(load),
                () -> node + " gave " + pod + " " + load + " requests, above max-concurrency");
    }

    void onOrder(RevisionOrder order) {
        refuseUntil = order.refuseNanos() > 0
                ? OptionalLong.of(node.loop.nanos() + order.refuseNanos())
                : OptionalLong.empty();
    }

    void reject(SimulatedRequest request, AdmissionResult why) {
        held.remove(request);
        counts.count(Check.REJECTION);
        Workload seen = queue().workload();
        boolean justified =
                switch (why) {
                    case QUEUE_FULL -> held.size() >= seen.settings().get(Keys.MAX_HELD);
                    case FAILING ->
                        (seen.obstacle().isPresent()
                                        && seen.ready() == 0
                                        && seen.settings().get(Keys.FAIL_FAST))
                                || seen.parked()
                                || (refuseUntil.isPresent() && refuseUntil.getAsLong() - node.loop.nanos() > 0);
                    case SHUTTING_DOWN -> node.stopping();
                    case REMOVED -> app.routed();
                    default -> false;
                };
        time.require(justified, () -> node + " rejected " + request + " as " + why + " without cause");
    }

    void release(FakePod pod) {
        busy.computeIfPresent(pod.id, (id, load) -> load == 1 ? null : load - 1);
    }

    void wakeEnded() {
        wakesUnderWay--;
        lastWake = time.now();
    }

    boolean waitsForNeeds() {
        return queue().workload().settings().get(Keys.NEEDS).stream()
                .map(name -> node.queues.get(RevisionId.of("sim", name, name)).queue())
                .anyMatch(needed -> !needed.isServing() || needed.workload().confirmed() == 0);
    }

    /** A wake goes out at once, and again and again, while a request is held for a revision that is seen at zero. */
    void checkWake() {
        if (held.isEmpty()
                || queue().workload().traits().autoscaler() == WorkloadTraits.Autoscaler.KEDA
                || waitsForNeeds()
                || queue().workload().exclusive().isPresent()
                || wakesUnderWay > 0
                || !node.loop.running()
                || queue().workload().replicas() > 0) {
            strandedSince = -1;
        } else if (strandedSince < 0) {
            strandedSince = time.now();
            counts.count(Check.WAKE);
        } else {
            long due = Math.max(
                    strandedSince + AT_ONCE, Math.max(lastWake, node.loop.runningSince()) + LONGEST_WAKE_PAUSE);
            time.require(time.now() <= due, () -> node + " holds " + held.first() + " at zero and sends no wake");
        }
    }

    void checkCounts(RevisionCounts reported) {
        int inFlight = busy.values().stream().mapToInt(Integer::intValue).sum();
        time.require(
                reported.held() == held.size()
                        && reported.inFlight() == inFlight
                        && reported.busy().equals(busy),
                () -> node + " reports " + reported + " for " + app + ", with " + held.size() + " held and " + busy);
    }
}
