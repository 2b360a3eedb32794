package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;

import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;

/** What can go wrong. Each fault ends by itself, and says when. */
final class FaultInjector {
    /** One kind of fault, given an interceptor and a revision to pick on and a time to last. */
    @FunctionalInterface
    interface Fault {
        void inject(SimulatedInterceptor node, FakeDeployment app, long span);
    }

    private final SimulatedCluster cluster;
    private final VirtualTime time;

    FaultInjector(SimulatedCluster cluster) {
        this.cluster = cluster;
        this.time = cluster.time;
    }

    List<Fault> all() {
        return List.of(
                (node, app, span) -> slowStarts(app, span),
                (node, app, span) -> failedStarts(app, span),
                (node, app, span) -> crashPod(app),
                (node, app, span) -> failProbe(app, span),
                (node, app, span) -> anotherWriter(app, span),
                (node, app, span) -> flakyWrites(span),
                (node, app, span) -> apiOutage(span),
                (node, app, span) -> slowNetwork(span),
                (node, app, span) -> cutFromApi(node, span),
                (node, app, span) -> loseWatch(node, span),
                (node, app, span) -> silence(node, span, time.chance(50)),
                (node, app, span) -> pause(node, span, time.chance(50)),
                (node, app, span) -> crash(node, time.chance(50) ? span / 50 : span, time.chance(50)),
                (node, app, span) -> stop(node, time.chance(70)),
                (node, app, span) -> deleteLease(),
                (node, app, span) -> jumpClock(node, span * time.oneOf(List.of(1, 100))));
    }

    private void lasts(long span, String what) {
        time.note("FAULT for " + EventLog.time(span) + " s: " + what);
        cluster.faultsUntil = Math.max(cluster.faultsUntil, time.now() + span);
    }

    void slowStarts(FakeDeployment app, long span) {
        lasts(2 * span, app + " starts slowly");
        LongSupplier usual = app.startTime;
        long until = time.now() + span;
        app.startTime = () -> time.now() < until ? time.between(span / 2, span) : usual.getAsLong();
    }

    void failedStarts(FakeDeployment app, long span) {
        lasts(2 * span, app + " fails to start");
        app.breakStarts(time.chance(50) ? Optional.of("the image cannot be pulled") : Optional.empty());
        time.after(2 * span, () -> app.repair(time.chance(50)));
    }

    void crashPod(FakeDeployment app) {
        List<FakePod> running = app.live().stream().filter(FakePod::listening).toList();
        if (!running.isEmpty()) {
            lasts(12 * SECOND, "a pod of " + app + " crashes");
            time.oneOf(running).crash(time.between(0, 2 * SECOND), time.between(0, 10 * SECOND));
        }
    }

    void failProbe(FakeDeployment app, long span) {
        List<FakePod> ready = app.live().stream()
                .filter(pod -> pod.ready() && pod.listening())
                .toList();
        if (!ready.isEmpty()) {
            lasts(span, "a pod of " + app + " fails its probe");
            time.oneOf(ready).failProbe(span);
        }
    }

    void anotherWriter(FakeDeployment app, long span) {
        int size = (int) time.between(0, 4);
        lasts(span, "another writer keeps " + app + " at " + size);
        cluster.repeat(time.between(3 * SECOND, 20 * SECOND), span, () -> app.overwrite(size));
    }

    void flakyWrites(long span) {
        lasts(span + FakeApiServer.LATEST_LANDING, "writes are lost or late");
        long until = time.now() + span;
        List<FakeApiServer.WriteOutcome> outcomes = time.chance(50)
                ? List.of(FakeApiServer.WriteOutcome.values())
                : List.of(FakeApiServer.WriteOutcome.LATE);
        cluster.api.outcomes = () -> time.now() < until ? time.oneOf(outcomes) : FakeApiServer.WriteOutcome.ANSWERED;
    }

    void apiOutage(long span) {
        lasts(span, "the API server is down");
        cluster.api.downUntil = Math.max(cluster.api.downUntil, time.now() + span);
        cluster.nodes.forEach(node -> node.platform.loseWatch(span));
    }

    void slowNetwork(long span) {
        lasts(span + 3 * SECOND, "the network is slow");
        LongSupplier usual = cluster.network.latency;
        long until = time.now() + span;
        long worst = time.between(100 * MS, 3 * SECOND);
        cluster.network.latency =
                () -> time.now() < until && time.chance(50) ? time.between(0, worst) : usual.getAsLong();
    }

    void cutFromApi(SimulatedInterceptor node, long span) {
        lasts(span, node + " cannot reach the API server");
        node.apiCutUntil = Math.max(node.apiCutUntil, time.now() + span);
        node.platform.loseWatch(span);
    }

    void loseWatch(SimulatedInterceptor node, long span) {
        lasts(span, node + " loses its watch");
        node.platform.loseWatch(span);
    }

    /** Cuts it off from the other interceptors. Clients still reach it. */
    void silence(SimulatedInterceptor node, long span, boolean staysReady) {
        lasts(span, node + " is silent");
        node.silentUntil = Math.max(node.silentUntil, time.now() + span);
        if (!staysReady) {
            showReady(node, span / 10, false);
            showReady(node, span, true);
        }
    }

    void pause(SimulatedInterceptor node, long span, boolean clockStops) {
        if (node.loop.running()) {
            lasts(span, node + (clockStops ? " is suspended, clock and all" : " is paused"));
            node.loop.pause(span, clockStops);
            if (span > 10 * SECOND) {
                showReady(node, 10 * SECOND, false);
                showReady(node, span, true);
            }
        }
    }

    private void showReady(SimulatedInterceptor node, long delay, boolean ready) {
        time.after(delay, () -> {
            if (node.serving && !node.stopping()) {
                cluster.setInterceptorPod(node.name, ready, false);
            }
        });
    }

    /** Its pod shows Ready until it is restarted or replaced. */
    void crash(SimulatedInterceptor node, long span, boolean samePod) {
        if (node.stopping() || node.loop.dead()) {
            return;
        }
        lasts(span + 15 * SECOND, node + " crashes");
        node.die();
        time.after(span, () -> {
            if (samePod) {
                cluster.startProcess(node.name);
            } else {
                cluster.removeInterceptorPod(node.name);
                cluster.addInterceptor();
            }
        });
    }

    void stop(SimulatedInterceptor node, boolean podDeleted) {
        if (node.stopping() || node.loop.dead()) {
            return;
        }
        lasts(SimulatedInterceptor.DRAIN_TIMEOUT + 10 * SECOND, node + " is stopped cleanly");
        if (podDeleted) {
            cluster.addInterceptor();
            node.stop(true, () -> time.after(time.between(0, SECOND), () -> cluster.removeInterceptorPod(node.name)));
        } else {
            node.stop(false, () -> time.after(time.between(0, SECOND), () -> cluster.startProcess(node.name)));
        }
    }

    void deleteLease() {
        lasts(2 * SECOND, "the Lease is deleted");
        cluster.lease.free();
    }

    void jumpClock(SimulatedInterceptor node, long span) {
        lasts(0, "the clock of " + node + " jumps by " + EventLog.time(span) + " s");
        node.loop.jump(span);
        cluster.limits.disturb(0);
    }
}
