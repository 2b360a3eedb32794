package io.wakeline.simulation;

import static io.wakeline.simulation.Timeline.MINUTE;
import static io.wakeline.simulation.Timeline.MS;
import static io.wakeline.simulation.Timeline.SECOND;

import io.wakeline.platform.RevisionNotice;
import io.wakeline.settings.Keys;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One seed's story of an app whose revisions come and go among faults. The first is sound, and is never deleted. */
final class RandomRollout {
    private static final long STORM = 3 * MINUTE;

    private final World world;
    private final Timeline time;
    private final String settings;
    /** Those that have not been deleted, oldest first. */
    private final List<Deployment> revisions = new ArrayList<>();

    private final Set<Deployment> broken = new LinkedHashSet<>();
    private final List<Faults.Fault> faults;
    private boolean deleted;

    private RandomRollout(long seed) {
        world = new World(seed, 1 + Math.floorMod(seed, 3));
        time = world.time;
        settings = time.oneOf(List.of("target=1", "max-concurrency=3", "metric=rps target=2")) + " min-scale="
                + time.between(0, 1) + " max-scale=4 window=" + time.between(2, 10)
                + "s sleep-after=10s progress-deadline=30s timeout=60s";
        revisions.add(world.revise("v1", settings));
        time.await("v1 is stored", 10 * SECOND, () -> world.store.text().contains("v1"));
        time.run(SECOND);
        long lag = time.oneOf(List.of(10 * MS, 100 * MS, 1500 * MS));
        world.watchLag = () -> time.between(MS, lag);
        int share = time.oneOf(List.of(0, 0, 20, 40, 70));
        faults = new Faults(world)
                .all().stream().filter(fault -> time.chance(share)).toList();
    }

    static World play(long seed) {
        RandomRollout run = new RandomRollout(seed);
        run.storm();
        run.recover();
        return run.world;
    }

    private void storm() {
        new Traffic(world, revisions.get(0), time.now() + STORM).nextSpell();
        for (long i = time.between(2, 10); i > 0; i--) {
            time.after(time.between(0, STORM), this::change);
        }
        for (long i = faults.isEmpty() ? 0 : time.between(3, 15); i > 0; i--) {
            time.after(time.between(0, STORM), () -> {
                if (!world.nodes.isEmpty()) {
                    time.oneOf(faults)
                            .strike(time.oneOf(world.nodes), time.oneOf(sound()), time.between(SECOND, 30 * SECOND));
                }
            });
        }
        int astray = time.oneOf(List.of(0, 30, 80));
        world.store.fates = () -> time.chance(astray) ? time.oneOf(List.of(Api.Fate.values())) : Api.Fate.ANSWERED;
        time.run(STORM);
        world.store.fates = () -> Api.Fate.ANSWERED;
    }

    private List<Deployment> sound() {
        return revisions.stream().filter(one -> !broken.contains(one)).toList();
    }

    private void change() {
        Deployment any = time.oneOf(revisions);
        switch ((int) time.between(0, 7)) {
            case 0 -> time.oneOf(sound()).set("weight=" + time.between(0, 3));
            case 1 -> revisions.forEach(one -> one.set("weight=0"));
            case 2 -> any.overwrite(any.replicas + 1);
            case 3 -> {
                if (any != revisions.get(0)) {
                    revisions.remove(any);
                    any.delete();
                    deleted = true;
                }
            }
            default -> add();
        }
    }

    private void add() {
        Deployment next = world.revise("v" + (world.apps.size() + 1), settings);
        revisions.add(next);
        long start = time.oneOf(List.of(200 * MS, 3 * SECOND, 20 * SECOND));
        next.startTime = () -> time.between(start / 2, start);
        next.probeTime = () -> time.between(0, SECOND);
        if (time.chance(35)) {
            broken.add(next);
            next.breakStarts(time.chance(50) ? Optional.of("the image cannot be pulled") : Optional.empty());
        }
    }

    private void recover() {
        time.run(Math.max(0, world.troubledUntil - time.now()) + Api.LATEST_LANDING);
        time.note("CALM");
        world.awaitAnswers(3 * MINUTE);
        for (Request request : world.requests) {
            time.require(request.tried.stream().noneMatch(broken::contains), () -> request + " met a broken revision");
            time.require(
                    !faults.isEmpty() || deleted || request.outcome != Request.Outcome.DROPPED,
                    () -> request + " was dropped with no fault");
        }
        // Each may get its turn to prove itself, after the longest pause that failures or hand scaling bring.
        time.run(revisions.size() * MINUTE + 5 * MINUTE);
        time.await(
                "only revisions with traffic have pods",
                20 * MINUTE,
                () -> revisions.stream().allMatch(this::atRest));
        time.run(10 * SECOND);
        int writes = world.writes();
        time.run(30 * SECOND);
        time.require(world.writes() == writes, () -> "a settled system wrote");
        for (Node node : world.nodes) {
            time.require(
                    node.rolloutStore.problem().isEmpty(), () -> node + " still says " + node.rolloutStore.problem());
            for (Deployment one : revisions) {
                time.require(
                        node.routesTo(one) == due(one), () -> node + " is wrong about whether " + one + " has traffic");
            }
            Request probe = world.send(node, revisions.get(0), MS);
            time.await(probe + " is served", MINUTE, () -> probe.outcome == Request.Outcome.SERVED);
        }
    }

    private boolean atRest(Deployment one) {
        return one.replicas == (due(one) ? one.settings.get(Keys.MIN_SCALE) : 0) && one.pods.size() == one.replicas;
    }

    /** Whether it should have traffic. A fault can make a sound revision miss its deadline, and the store then says so. */
    private boolean due(Deployment one) {
        if (revisions.stream().anyMatch(RandomRollout::weighted)) {
            return weighted(one);
        }
        List<Deployment> able = sound().stream()
                .filter(other -> other.told(RevisionNotice.Kind.FAILED).isEmpty()
                        || !world.store.text().contains("\"" + other + "@" + other + "\":"))
                .toList();
        return one == able.get(able.size() - 1);
    }

    private static boolean weighted(Deployment one) {
        return one.settings.get(Keys.WEIGHT).orElse(0) > 0;
    }
}
