package io.wakeline.simulation;

import static io.wakeline.simulation.Timeline.MS;
import static io.wakeline.simulation.Timeline.SECOND;

import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;

/** What can go wrong. Each fault ends by itself, and says when. */
final class Faults {
    /** One kind of fault, given an interceptor and a revision to pick on and a time to last. */
    @FunctionalInterface
    interface Fault {
        void strike(Node node, Deployment app, long span);
    }

    private final World world;
    private final Timeline time;

    Faults(World world) {
        this.world = world;
        this.time = world.time;
    }

    List<Fault> all() {
        return List.of(
                (node, app, span) -> slowStarts(app, span),
                (node, app, span) -> failedStarts(app, span),
                (node, app, span) -> crashPod(app),
                (node, app, span) -> falterPod(app, span),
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
                (node, app, span) -> depose(),
                (node, app, span) -> jumpClock(node, span * time.oneOf(List.of(1, 100))));
    }

    private void lasts(long span, String what) {
        time.note("FAULT for " + Trace.time(span) + " s: " + what);
        world.troubledUntil = Math.max(world.troubledUntil, time.now() + span);
    }

    void slowStarts(Deployment app, long span) {
        lasts(2 * span, app + " starts slowly");
        LongSupplier usual = app.startTime;
        long until = time.now() + span;
        app.startTime = () -> time.now() < until ? time.between(span / 2, span) : usual.getAsLong();
    }

    void failedStarts(Deployment app, long span) {
        lasts(2 * span, app + " fails to start");
        app.breakStarts(time.chance(50) ? Optional.of("the image cannot be pulled") : Optional.empty());
        time.after(2 * span, () -> app.mend(time.chance(50)));
    }

    void crashPod(Deployment app) {
        List<Pod> running = app.live().stream().filter(Pod::listening).toList();
        if (!running.isEmpty()) {
            lasts(12 * SECOND, "a pod of " + app + " crashes");
            time.oneOf(running).crash(time.between(0, 2 * SECOND), time.between(0, 10 * SECOND));
        }
    }

    void falterPod(Deployment app, long span) {
        List<Pod> ready = app.live().stream()
                .filter(pod -> pod.ready() && pod.listening())
                .toList();
        if (!ready.isEmpty()) {
            lasts(span, "a pod of " + app + " fails its probe");
            time.oneOf(ready).falter(span);
        }
    }

    void anotherWriter(Deployment app, long span) {
        int size = (int) time.between(0, 4);
        lasts(span, "another writer keeps " + app + " at " + size);
        world.repeat(time.between(3 * SECOND, 20 * SECOND), span, () -> app.overwrite(size));
    }

    void flakyWrites(long span) {
        lasts(span + Api.LATEST_LANDING, "writes go astray");
        long until = time.now() + span;
        List<Api.Fate> fates = time.chance(50) ? List.of(Api.Fate.values()) : List.of(Api.Fate.LATE);
        world.api.fates = () -> time.now() < until ? time.oneOf(fates) : Api.Fate.ANSWERED;
    }

    void apiOutage(long span) {
        lasts(span, "the API server is down");
        world.api.downUntil = Math.max(world.api.downUntil, time.now() + span);
        world.nodes.forEach(node -> node.view.loseWatch(span));
    }

    void slowNetwork(long span) {
        lasts(span + 3 * SECOND, "the network is slow");
        LongSupplier usual = world.network.latency;
        long until = time.now() + span;
        long worst = time.between(100 * MS, 3 * SECOND);
        world.network.latency =
                () -> time.now() < until && time.chance(50) ? time.between(0, worst) : usual.getAsLong();
    }

    void cutFromApi(Node node, long span) {
        lasts(span, node + " cannot reach the API server");
        node.apiCutUntil = Math.max(node.apiCutUntil, time.now() + span);
        node.view.loseWatch(span);
    }

    void loseWatch(Node node, long span) {
        lasts(span, node + " loses its watch");
        node.view.loseWatch(span);
    }

    /** Cuts it off from the other interceptors. Clients still reach it. */
    void silence(Node node, long span, boolean staysReady) {
        lasts(span, node + " is silent");
        node.silentUntil = Math.max(node.silentUntil, time.now() + span);
        if (!staysReady) {
            showReady(node, span / 10, false);
            showReady(node, span, true);
        }
    }

    void pause(Node node, long span, boolean clockStops) {
        if (node.loop.running()) {
            lasts(span, node + (clockStops ? " is suspended, clock and all" : " is paused"));
            node.loop.pause(span, clockStops);
            if (span > 10 * SECOND) {
                showReady(node, 10 * SECOND, false);
                showReady(node, span, true);
            }
        }
    }

    private void showReady(Node node, long delay, boolean ready) {
        time.after(delay, () -> {
            if (node.serving && !node.stopping()) {
                world.seat(node.name, ready, false);
            }
        });
    }

    /** Its pod shows Ready until it is restarted or replaced. */
    void crash(Node node, long span, boolean samePod) {
        if (node.stopping() || node.loop.dead()) {
            return;
        }
        lasts(span + 15 * SECOND, node + " crashes");
        node.die();
        time.after(span, () -> {
            if (samePod) {
                world.startProcess(node.name);
            } else {
                world.unseat(node.name);
                world.addInterceptor();
            }
        });
    }

    void stop(Node node, boolean podDeleted) {
        if (node.stopping() || node.loop.dead()) {
            return;
        }
        lasts(Node.DRAIN_TIMEOUT + 10 * SECOND, node + " is stopped cleanly");
        if (podDeleted) {
            world.addInterceptor();
            node.stop(true, () -> time.after(time.between(0, SECOND), () -> world.unseat(node.name)));
        } else {
            node.stop(false, () -> time.after(time.between(0, SECOND), () -> world.startProcess(node.name)));
        }
    }

    void depose() {
        lasts(2 * SECOND, "the Lease is deleted");
        world.lease.free();
    }

    void jumpClock(Node node, long span) {
        lasts(0, "the clock of " + node + " jumps by " + Trace.time(span) + " s");
        node.loop.jump(span);
        world.lastClockJump = time.now();
    }
}
