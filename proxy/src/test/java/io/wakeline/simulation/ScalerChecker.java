package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.SECOND;

import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.RevisionNotice;
import io.wakeline.scaler.autosleep.TrafficHistory;
import io.wakeline.settings.Keys;
import io.wakeline.settings.value.SleepAfter;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.DrainOrder;
import io.wakeline.sync.RevisionOrder;
import io.wakeline.sync.ScalerOrders;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Stands beside one scaler and notes all that it is shown, by that scaler's clock, so as to judge whether it had grounds
 * for what it does.
 */
final class ScalerChecker {
    private static final long FORGET_AFTER = 30 * SECOND;

    private record Answer(SimulatedInterceptor from, long round, boolean finished) {}

    private final SimulatedCluster cluster;
    private final VirtualTime time;
    private final SimulatedInterceptor node;
    private final Map<RevisionId, Long> unreadySince = new HashMap<>();

    private final Map<String, String> incarnations = new HashMap<>();

    // The rest is of the present term.
    private final Map<String, Answer> answers = new HashMap<>();
    private final Map<String, Long> lastAlive = new HashMap<>();
    private final Set<RevisionId> foundRunning = new HashSet<>();
    private final Map<RevisionId, Long> lastActive = new HashMap<>();
    /** The round from which its orders must tell of each drain. */
    private final Map<DrainOrder, Long> known = new HashMap<>();

    private ScalerOrders orders = ScalerOrders.NONE;
    private long termBegan;
    long lastRoundAt;

    ScalerChecker(SimulatedCluster cluster, SimulatedInterceptor node) {
        this.cluster = cluster;
        this.time = cluster.time;
        this.node = node;
    }

    void onWorkload(Workload now) {
        if (now.replicas() == 0) {
            foundRunning.remove(now.id());
        }
        if (now.replicas() == 0 || now.ready() > 0) {
            unreadySince.remove(now.id());
        } else {
            unreadySince.putIfAbsent(now.id(), node.loop.nanos());
        }
    }

    void onPeers(List<FakePlatform.InterceptorPod> interceptorPods) {
        for (FakePlatform.InterceptorPod pod : interceptorPods) {
            String before = incarnations.put(pod.name(), pod.incarnation());
            if (before != null && !before.equals(pod.incarnation())) {
                lastAlive.put(pod.name(), node.loop.nanos() - FORGET_AFTER);
            }
            if (pod.ready() || pod.terminating() || !lastAlive.containsKey(pod.name())) {
                lastAlive.put(pod.name(), node.loop.nanos());
            }
            if (pod.ready() && !pod.terminating()) {
                // Its container may have been restarted since it finished.
                answers.computeIfPresent(pod.name(), (name, last) -> new Answer(last.from(), last.round(), false));
            }
        }
    }

    /** Returns the drains that the scaler knew of when it made these orders. */
    Set<DrainOrder> onOrders(ScalerOrders next) {
        if (next.epoch() == 0) {
            return Set.of();
        }
        if (next.epoch() != orders.epoch()) {
            beginTerm();
        }
        if (next.round() != orders.round()) {
            lastRoundAt = time.now();
            next.revisions()
                    .forEach((id, order) -> order.drain().ifPresent(drain -> ordersDrain(cluster.app(id), drain)));
        }
        orders = next;
        Set<DrainOrder> due = new HashSet<>();
        known.forEach((drain, round) -> {
            if (round <= next.round()) {
                due.add(drain);
            }
        });
        return due;
    }

    private void beginTerm() {
        termBegan = node.loop.nanos();
        answers.clear();
        known.clear();
        foundRunning.clear();
        for (FakeDeployment app : cluster.apps.values()) {
            Workload seen = node.platform.of(app);
            if (seen != null && seen.replicas() > 0) {
                foundRunning.add(app.id);
            }
        }
    }

    private void ordersDrain(FakeDeployment app, DrainOrder drain) {
        if (!drainOrdered(app).equals(Optional.of(drain))) {
            time.note(node + " drains " + (drain.toZero() ? "all" : new TreeSet<>(drain.instances())) + " of " + app
                    + " at v" + drain.version());
            cluster.onDrain.accept(node, app);
        }
        long last = -1;
        for (SimulatedInterceptor other : cluster.allProcesses) {
            QueueChecker checker = other.queueChecker(app);
            if (lastAlive.containsKey(other.name) && !forgotten(other.name)) {
                last = Math.max(last, checker.idle() ? checker.lastActive : time.now());
            }
        }
        lastActive.put(app.id, last);
    }

    private Optional<DrainOrder> drainOrdered(FakeDeployment app) {
        return orders.revisions().getOrDefault(app.id, RevisionOrder.NONE).drain();
    }

    void onReport(SimulatedInterceptor from, ScalerOrders answered, CountsReport report) {
        if (answered.epoch() == 0 || answered.epoch() != orders.epoch()) {
            return;
        }
        answers.put(from.name, new Answer(from, answered.round(), report.stage() == CountsReport.Stage.FINISHED));
        lastAlive.put(from.name, node.loop.nanos());
        // An answer that comes between two rounds is weighed only at the end of the next.
        report.drains()
                .values()
                .forEach(drains -> drains.stream()
                        .filter(drain -> drain.epoch() < orders.epoch())
                        .forEach(drain -> known.putIfAbsent(drain, orders.round() + 2)));
    }

    void onNotice(FakeDeployment app, RevisionNotice notice) {
        if (notice.kind() == RevisionNotice.Kind.FAILED) {
            long tried = node.loop.nanos() - unreadySince.getOrDefault(app.id, node.loop.nanos());
            time.require(
                    tried >= app.settings.get(Keys.PROGRESS_DEADLINE).toNanos(),
                    () -> node + " failed " + app + " after only " + EventLog.time(tried) + " s");
        }
    }

    void onWrite(FakeDeployment app, Workload from, ReplicaWrite write) {
        int most = Math.max(from.replicas(), app.settings.get(Keys.MAX_SCALE).orElse(1));
        time.require(write.replicas >= 0 && write.replicas <= most, () -> write + " is out of bounds for " + app);
        if (write.replicas >= from.replicas()) {
            return;
        }
        String lowers = node + " lowers " + app + " from " + from.replicas() + " to " + write.replicas;
        time.require(node.election.certain(), () -> lowers + " while it is not sure of its Lease");
        time.require(
                !foundRunning.contains(app.id)
                        || node.loop.nanos() - termBegan
                                >= app.settings.get(Keys.WINDOW).toNanos(),
                () -> lowers + " before it has watched it for a window");
        write.counted = counted(lowers);
        drainOrdered(app).ifPresent(drain -> {
            write.drain = drain;
            known.put(drain, orders.round() + 1);
        });
        if (write.replicas == 0 && from.ready() > 0 && (!app.routed() || node.routesTo(app))) {
            checkIdle(app, lowers);
        }
    }

    private List<SimulatedInterceptor> counted(String lowers) {
        List<SimulatedInterceptor> counted = new ArrayList<>();
        Set<String> names = new TreeSet<>(Set.of(node.name));
        node.platform.interceptorPods().forEach(pod -> names.add(pod.name()));
        for (String name : names) {
            Answer answer = answers.get(name);
            if (answer != null && answer.round() == orders.round()) {
                counted.add(answer.from());
            } else {
                time.require(
                        forgotten(name) || (answer != null && answer.finished()),
                        () -> lowers + " without the counts of " + name);
            }
        }
        return counted;
    }

    private boolean forgotten(String name) {
        return node.loop.nanos() - lastAlive.getOrDefault(name, node.loop.nanos()) >= FORGET_AFTER;
    }

    /** A clock that has jumped ahead shortens the wait, and the scaler cannot tell. */
    private void checkIdle(FakeDeployment app, String lowers) {
        long last = lastActive.getOrDefault(app.id, -1L);
        long idle = time.now() - last;
        SleepAfter sleepAfter = app.settings.get(Keys.SLEEP_AFTER);
        time.require(
                last < 0
                        || cluster.lastClockJump >= last
                        || idle
                                >= (sleepAfter.learned()
                                        ? TrafficHistory.SHORTEST_GAP * VirtualTime.MS
                                        : sleepAfter.time().toNanos()),
                () -> lowers + " only " + EventLog.time(idle) + " s after a request");
    }
}
