package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.SECOND;

import io.wakeline.app.Instance;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.RevisionNotice;
import io.wakeline.scaler.autosleep.TrafficHistory;
import io.wakeline.scaler.manual.ManualOrder;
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
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Notes all that one scaler is shown, by that scaler's clock, and checks that it had grounds for what it does. The
 * bounds are the documented ones, and not the product's constants, so that a change to one of those shows here.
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
    /** Those whose latest start has missed its deadline. */
    private final Set<RevisionId> failed = new HashSet<>();

    private final Set<String> podsSeenReady = new HashSet<>();
    private final Set<RevisionId> failedSinceReady = new HashSet<>();
    /** When the drain was last ordered, the end of the last request on each interceptor that counted. */
    private final Map<RevisionId, Map<SimulatedInterceptor, Long>> lastActive = new HashMap<>();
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
        noteReadyPods(now);
        if (now.replicas() > 0 && now.ready() > 0) {
            failedSinceReady.remove(now.id());
        }
        if (now.replicas() > 0 && (now.ready() > 0 || !unreadySince.containsKey(now.id()))) {
            failed.remove(now.id());
        }
        if (now.replicas() == 0) {
            foundRunning.remove(now.id());
        }
        if (now.replicas() == 0 || now.ready() > 0) {
            unreadySince.remove(now.id());
        } else {
            unreadySince.putIfAbsent(now.id(), node.loop.nanos());
        }
    }

    private void noteReadyPods(Workload workload) {
        workload.instances().stream().filter(Instance::ready).forEach(pod -> podsSeenReady.add(pod.id()));
    }

    /** Whether it has led for a progress deadline, and not seen the pod ready in that term. */
    boolean neverSawReady(FakePod pod, FakeDeployment app) {
        return !podsSeenReady.contains(pod.id)
                && node.loop.nanos() - termBegan
                        >= app.settings.get(Keys.PROGRESS_DEADLINE).toNanos();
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
            next.revisions().forEach((id, order) -> onOrder(cluster.app(id), order));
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

    long epoch() {
        return orders.epoch();
    }

    private void beginTerm() {
        termBegan = node.loop.nanos();
        answers.clear();
        known.clear();
        foundRunning.clear();
        failed.clear();
        failedSinceReady.clear();
        podsSeenReady.clear();
        for (FakeDeployment app : cluster.apps.values()) {
            Workload seen = node.platform.of(app);
            if (seen != null && seen.replicas() > 0) {
                foundRunning.add(app.id);
                noteReadyPods(seen);
            }
        }
    }

    private void onOrder(FakeDeployment app, RevisionOrder order) {
        order.drain().ifPresent(drain -> ordersDrain(app, drain));
        time.require(
                order.refuseNanos() == 0 || failedSinceReady.contains(app.id) || needIsDown(app),
                () -> node + " has the requests of " + app + " rejected, which has not failed");
    }

    private boolean needIsDown(FakeDeployment app) {
        return node.queueChecker(app).waitsForNeeds();
    }

    private void ordersDrain(FakeDeployment app, DrainOrder drain) {
        if (!drainOrdered(app).equals(Optional.of(drain))) {
            time.note(node + " drains " + (drain.toZero() ? "all" : new TreeSet<>(drain.instances())) + " of " + app
                    + " at v" + drain.version());
            cluster.onDrain.accept(node, app);
            app.onDrain.run();
        }
        Map<SimulatedInterceptor, Long> last = new HashMap<>();
        for (SimulatedInterceptor other : cluster.allProcesses) {
            for (FakeDeployment one : app.sleepsWith()) {
                QueueChecker checker = other.queueChecker(one);
                if (lastAlive.containsKey(other.name) && !forgotten(other.name)) {
                    last.merge(other, checker.idle() ? checker.lastActive : time.now(), Math::max);
                }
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
        if (notice.kind() == RevisionNotice.Kind.OVERRULED) {
            cluster.counts.count(Check.OVERRULED);
            time.require(
                    app.overwritten || cluster.counts.excuse(blameExcuse(Objects.requireNonNull(app.lastRaise))),
                    () -> node + " blames another writer for " + app + ", which has had none");
        }
        if (notice.kind() == RevisionNotice.Kind.FAILED) {
            failed.add(app.id);
            failedSinceReady.add(app.id);
            long tried = node.loop.nanos() - unreadySince.getOrDefault(app.id, node.loop.nanos());
            time.require(
                    tried >= app.settings.get(Keys.PROGRESS_DEADLINE).toNanos(),
                    () -> node + " failed " + app + " after only " + EventLog.time(tried) + " s");
        }
    }

    private Optional<Excuse> blameExcuse(ReplicaWrite raise) {
        return raise.wake
                ? Optional.of(Excuse.LATE_WAKE).filter(any -> raise.late)
                : Optional.of(Excuse.OTHER_LEADER).filter(any -> raise.sender != node);
    }

    void onWrite(FakeDeployment app, Workload from, ReplicaWrite write) {
        if (app.environment != null) {
            app.environment.onWrite(node, app, from, write);
        }
        int most = Math.max(
                from.replicas(),
                app.settings
                        .get(Keys.MAX_SCALE)
                        .orElse(Math.max(1, from.traits().firstSize())));
        time.require(write.replicas >= 0 && write.replicas <= most, () -> write + " is out of bounds for " + app);
        if (write.replicas >= from.replicas()) {
            return;
        }
        String lowers = node + " lowers " + app + " from " + from.replicas() + " to " + write.replicas;
        cluster.counts.count(Check.LOWERING);
        time.require(node.election.certain(), () -> lowers + " while it is not sure of its Lease");
        time.require(
                !foundRunning.contains(app.id)
                        || node.loop.nanos() - termBegan
                                >= app.settings.get(Keys.WINDOW).toNanos(),
                () -> lowers + " before it has watched it for a window");
        write.counted = counted(lowers);
        time.require(drainOrdered(app).isPresent(), () -> lowers + " without a drain");
        drainOrdered(app).ifPresent(drain -> {
            write.drain = drain;
            known.put(drain, orders.round() + 1);
        });
        cluster.brokerOf(app)
                .filter(any -> !hasNoTraffic(app))
                .ifPresent(broker -> broker.checkLowering(node, app, write.replicas, failed.contains(app.id), lowers));
        if (write.replicas == 0 && cluster.turns.isAskedToYield(app)) {
            return;
        }
        checkMinScale(app, from, write, lowers);
        if (write.replicas == 0) {
            checkIdle(app, from, write, lowers);
        }
    }

    private void checkMinScale(FakeDeployment app, Workload from, ReplicaWrite write, String lowers) {
        int least = from.settings().get(Keys.MIN_SCALE);
        if (least > 0) {
            cluster.counts.count(Check.MIN_SCALE);
            Optional<Excuse> excuse = failed.contains(app.id) && write.replicas == 0
                    ? Optional.of(Excuse.FAILED_BELOW_MIN_SCALE)
                    : Optional.of(Excuse.NO_TRAFFIC_BELOW_MIN_SCALE).filter(any -> hasNoTraffic(app));
            time.require(write.replicas >= least || cluster.counts.excuse(excuse), () -> lowers + ", below min-scale");
        }
    }

    private boolean hasNoTraffic(FakeDeployment app) {
        return app.routed() && !node.routesTo(app);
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
                if ((answer == null || !answer.finished())
                        && cluster.serving().stream().anyMatch(other -> other.name.equals(name))) {
                    cluster.counts.excuse(Optional.of(Excuse.TAKEN_FOR_DEAD));
                }
            }
        }
        return counted;
    }

    private boolean forgotten(String name) {
        return node.loop.nanos() - lastAlive.getOrDefault(name, node.loop.nanos()) >= FORGET_AFTER;
    }

    private void checkIdle(FakeDeployment app, Workload from, ReplicaWrite write, String lowers) {
        ManualOrder order = node.scaler.manualOrders().get(app.orderTarget());
        if (order != null && order.kind() == ManualOrder.Kind.SLEEP && order.pending(node.loop.wall())) {
            return;
        }
        cluster.counts.count(Check.SLEEP);
        SleepAfter sleepAfter = app.settings.get(Keys.SLEEP_AFTER);
        long due = write.pauses
                ? app.settings.get(Keys.PAUSE_AFTER).orElseThrow().toNanos()
                : sleepAfter.learned()
                        ? TrafficHistory.SHORTEST_GAP * VirtualTime.MS
                        : sleepAfter.time().toNanos();
        long idle = Long.MAX_VALUE;
        long idleByClocks = Long.MAX_VALUE;
        for (Map.Entry<SimulatedInterceptor, Long> one :
                lastActive.getOrDefault(app.id, Map.of()).entrySet()) {
            long last = one.getValue();
            if (last >= 0) {
                // The interceptor's clock counts until it reports, and the scaler's from there on.
                long jumped = node.loop.jumpedSince(last)
                        + (one.getKey() == node ? 0 : one.getKey().loop.jumpedSince(last));
                idle = Math.min(idle, time.now() - last);
                idleByClocks = Math.min(idleByClocks, time.now() - last + jumped);
            }
        }
        String early = lowers + " only " + EventLog.time(idle) + " s after a request";
        time.require(
                idle >= due || cluster.counts.excuse(earlySleepExcuse(app, from, idleByClocks >= due)), () -> early);
    }

    private Optional<Excuse> earlySleepExcuse(FakeDeployment app, Workload from, boolean dueByClocks) {
        if (failed.contains(app.id) && app.environment == null) {
            return Optional.of(Excuse.FAILED_SLEEPS_EARLY);
        }
        if (hasNoTraffic(app)) {
            return Optional.of(Excuse.NO_TRAFFIC_SLEEPS_EARLY);
        }
        if (from.ready() == 0 && needIsDown(app)) {
            return Optional.of(Excuse.NEED_IS_DOWN);
        }
        return Optional.of(Excuse.CLOCK_JUMP).filter(any -> dueByClocks);
    }
}
