package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;

import io.wakeline.app.RevisionId;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.settings.Keys;
import io.wakeline.sync.RevisionCounts;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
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

    @Nullable
    RevisionQueue queue;

    int wakesUnderWay;
    long lastActive = -1;
    private long lastWake = -MINUTE;
    private long strandedSince;

    QueueChecker(VirtualTime time, SimulatedInterceptor node, FakeDeployment app) {
        this.time = time;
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

    void release(FakePod pod) {
        busy.computeIfPresent(pod.id, (id, load) -> load == 1 ? null : load - 1);
    }

    void wakeEnded() {
        wakesUnderWay--;
        lastWake = time.now();
    }

    /** A wake goes out at once, and again and again, while a request is held for a revision that is seen at zero. */
    private boolean waitsForNeeds() {
        return queue().workload().settings().get(Keys.NEEDS).stream()
                .map(name -> node.queues.get(RevisionId.of("sim", name, name)).queue())
                .anyMatch(needed -> !needed.isServing() || needed.workload().confirmed() == 0);
    }

    void checkWake() {
        if (held.isEmpty()
                || queue().workload().traits().autoscaler() == WorkloadTraits.Autoscaler.KEDA
                || waitsForNeeds()
                || wakesUnderWay > 0
                || !node.loop.running()
                || queue().workload().replicas() > 0) {
            strandedSince = -1;
        } else if (strandedSince < 0) {
            strandedSince = time.now();
        } else {
            long due = Math.max(
                    strandedSince + AT_ONCE, Math.max(lastWake, node.loop.runningSince()) + LONGEST_WAKE_PAUSE);
            time.require(time.now() <= due, () -> node + " holds " + held.first() + " at zero and sends no wake");
        }
    }

    void checkCounts(RevisionCounts counts) {
        int inFlight = busy.values().stream().mapToInt(Integer::intValue).sum();
        time.require(
                counts.held() == held.size()
                        && counts.inFlight() == inFlight
                        && counts.busy().equals(busy),
                () -> node + " reports " + counts + " for " + app + ", with " + held.size() + " held and " + busy);
    }
}
