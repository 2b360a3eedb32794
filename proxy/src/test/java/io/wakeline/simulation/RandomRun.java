package io.wakeline.simulation;

import static io.wakeline.simulation.Timeline.MINUTE;
import static io.wakeline.simulation.Timeline.MS;
import static io.wakeline.simulation.Timeline.SECOND;

import io.wakeline.platform.RevisionNotice;
import io.wakeline.scaler.status.RevisionStatus;
import io.wakeline.settings.Keys;
import io.wakeline.sync.ScalerOrders;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One seed's story: traffic and faults, then calm, in which the world must recover. */
final class RandomRun {
    private static final long STORM = 4 * MINUTE;
    /** Covers the longest start, progress deadline, window and sleep-after that a seed can pick. */
    private static final long TIME_TO_SLEEP = 150 * SECOND;

    private final World world;
    private final Timeline time;
    private final List<Deployment> apps = new ArrayList<>();
    private final List<Faults.Fault> faults;
    private final long stormEnds;
    private final int aim;

    private RandomRun(long seed) {
        world = new World(seed, 1 + Math.floorMod(seed, 3));
        time = world.time;
        long lag = time.oneOf(List.of(10 * MS, 100 * MS, 1500 * MS));
        world.watchLag = () -> time.between(MS, lag);
        for (long i = time.between(1, 3); i > 0; i--) {
            apps.add(deploy("app" + (apps.size() + 1)));
        }
        // With only some kinds in each run, the rare ones meet more often than if all were always on.
        int share = time.oneOf(List.of(0, 20, 20, 20, 40, 40, 40, 70, 70, 100));
        faults = new Faults(world)
                .all().stream().filter(fault -> time.chance(share)).toList();
        stormEnds = time.now() + STORM;
        aim = time.oneOf(List.of(10, 30, 60));
    }

    static World play(long seed) {
        RandomRun run = new RandomRun(seed);
        run.storm();
        run.recover();
        return run.world;
    }

    /** Prints the fingerprint of each seed's run. */
    public static void main(String[] seeds) {
        for (String seed : seeds) {
            System.out.println(play(Long.parseLong(seed)).time.trace.fingerprint());
        }
    }

    private Deployment deploy(String name) {
        String load = time.oneOf(List.of(
                "target=1", "target=2", "target=5", "max-concurrency=1", "max-concurrency=3", "metric=rps target=2"));
        String extra = time.oneOf(List.of(
                "min-scale=0",
                "min-scale=0",
                "min-scale=1",
                "activation-scale=2",
                "scale-down-delay=10s",
                "fail-fast=false",
                "max-held=20"));
        Deployment app = world.deploy(
                name,
                load + " " + extra + " max-scale=" + time.oneOf(List.of(1, 3, 6, 6)) + " window=" + time.between(2, 15)
                        + "s sleep-after=" + time.between(2, 20) + "s progress-deadline=" + time.between(20, 40)
                        + "s timeout=" + time.between(30, 90) + "s");
        long start = time.oneOf(List.of(100 * MS, 2 * SECOND, 10 * SECOND));
        long probe = time.oneOf(List.of(0L, SECOND, 8 * SECOND));
        long controller = time.oneOf(List.of(30 * MS, 300 * MS, 2 * SECOND));
        app.startTime = () -> time.between(start / 2, start);
        app.probeTime = () -> time.between(0, probe);
        app.stopTime = () -> time.between(0, 5 * SECOND);
        app.controllerLag = () -> time.between(MS, controller);
        return app;
    }

    private void storm() {
        apps.forEach(app -> new Traffic(world, app, stormEnds).nextSpell());
        for (long i = time.between(3, 25); i > 0; i--) {
            time.after(time.between(0, STORM), () -> strike(Optional.empty(), time.oneOf(apps)));
        }
        world.onDrain = this::aimAt;
        world.onLowering = this::aimAt;
        time.run(STORM);
    }

    /** A lowering takes milliseconds, which evenly spread faults and requests would hardly ever hit. */
    private void aimAt(Node scaler, Deployment app) {
        if (time.now() >= stormEnds) {
            return;
        }
        if (time.chance(20)) {
            time.after(soon(), () -> world.send(app, time.between(MS, 5 * SECOND)));
        }
        while (time.chance(aim)) {
            time.after(soon(), () -> strike(Optional.of(scaler).filter(node -> time.chance(50)), app));
        }
    }

    private long soon() {
        return time.between(0, time.oneOf(List.of(MS, 20 * MS, 500 * MS, 5 * SECOND)));
    }

    private void strike(Optional<Node> node, Deployment app) {
        if (!faults.isEmpty() && !world.nodes.isEmpty() && time.now() < stormEnds) {
            long span = time.between(200 * MS, time.oneOf(List.of(3 * SECOND, 20 * SECOND, MINUTE)));
            time.oneOf(faults).strike(node.orElseGet(() -> time.oneOf(world.nodes)), app, span);
        }
    }

    private void recover() {
        time.run(Math.max(0, world.troubledUntil - time.now()) + 40 * SECOND);
        time.note("CALM");
        world.awaitAnswers(3 * MINUTE);
        if (faults.isEmpty()) {
            requireNoHarm();
        }
        time.run(longestPause(RevisionNotice.Kind.FAILED, 1, 10 * SECOND));
        requireService();
        time.run(30 * SECOND); // The probes are load too.
        long limit = TIME_TO_SLEEP + longestPause(RevisionNotice.Kind.OVERRULED, 2, MINUTE);
        time.await("idle revisions are at min-scale", limit, () -> apps.stream().allMatch(RandomRun::atRest));
        time.run(10 * SECOND);
        requireQuiet();
    }

    /** The most that a pause can be which starts at the {@code first} notice and doubles with each. */
    private long longestPause(RevisionNotice.Kind kind, int first, long pause) {
        int times = apps.stream().mapToInt(app -> app.told(kind).size()).max().orElseThrow();
        return times < first ? 0 : pause << Math.min(times - first, 6);
    }

    private static boolean atRest(Deployment app) {
        return app.replicas == app.settings.get(Keys.MIN_SCALE) && app.pods.size() == app.replicas;
    }

    private void requireNoHarm() {
        for (Request request : world.requests) {
            time.require(request.outcome != Request.Outcome.DROPPED, () -> request + " was dropped with no fault");
        }
        for (Deployment app : apps) {
            time.require(
                    app.notices.stream().noneMatch(notice -> notice.kind().warning()),
                    () -> app + " got a warning with no fault");
        }
    }

    private void requireService() {
        List<Request> probes = new ArrayList<>();
        apps.forEach(app -> world.nodes.forEach(node -> probes.add(world.send(node, app, 10 * MS))));
        world.awaitAnswers(MINUTE);
        for (Request probe : probes) {
            time.require(
                    probe.outcome == Request.Outcome.SERVED,
                    () -> probe + " ended as " + probe.outcome + " in the calm");
        }
    }

    private void requireQuiet() {
        int writes = world.writes();
        time.run(30 * SECOND);
        time.require(world.writes() == writes, () -> "a settled system wrote");
        for (RevisionStatus status : world.overview().revisions()) {
            time.require(
                    status.held() == 0
                            && status.inFlight() == 0
                            && status.desired().isPresent()
                            && !status.reason().isBlank(),
                    () -> "at rest, the status is " + status);
        }
        for (Node node : world.nodes) {
            node.interceptor
                    .sync(ScalerOrders.NONE)
                    .thenAccept(report -> time.require(report.drains().isEmpty(), () -> node + " still drains"));
        }
        time.run(SECOND);
    }
}
