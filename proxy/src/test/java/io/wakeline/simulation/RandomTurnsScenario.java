package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One seed's exclusive apps on one machine: traffic, pauses, crashes and failed starts, and then calm. */
final class RandomTurnsScenario {
    private static final long BUSY_PHASE = 3 * MINUTE;

    private final SimulatedCluster cluster;
    private final VirtualTime time;
    private final List<FakeDeployment> apps = new ArrayList<>();
    private final long end;

    private RandomTurnsScenario(long seed) {
        cluster = new SimulatedCluster(seed, 1);
        time = cluster.time;
        cluster.watchLag = () -> time.between(0, 5 * MS);
        for (long i = time.between(2, 4); i > 0; i--) {
            apps.add(deploy("model" + (apps.size() + 1)));
        }
        end = time.now() + BUSY_PHASE;
    }

    static SimulatedCluster play(long seed) {
        RandomTurnsScenario run = new RandomTurnsScenario(seed);
        boolean faults = seed % 2 == 0;
        run.apps.forEach(run::nextBurst);
        for (long i = faults ? run.time.between(3, 12) : 0; i > 0; i--) {
            run.time.after(run.time.between(0, BUSY_PHASE), () -> run.fault(run.time.oneOf(run.apps)));
        }
        run.time.run(BUSY_PHASE);
        run.recover(faults);
        return run.cluster;
    }

    private FakeDeployment deploy(String name) {
        String pausing = time.oneOf(List.of(
                "",
                "pause-after=2s ",
                "pause-command=unload resume-command=load ",
                "pause-after=2s pause-command=unload resume-command=load "));
        String load = time.oneOf(List.of("max-scale=1", "max-concurrency=2", "max-scale=3 target=2"));
        FakeDeployment app = cluster.turns.deploy(
                name,
                pausing + load + " window=5s progress-deadline=30s timeout=10m sleep-after=" + time.between(3, 20)
                        + "s");
        long start = time.oneOf(List.of(100 * MS, 2 * SECOND, 8 * SECOND));
        app.startTime = () -> time.between(start / 2, start);
        app.stopTime = () -> time.between(0, 2 * SECOND);
        return app;
    }

    private void nextBurst(FakeDeployment app) {
        if (time.now() >= end) {
            return;
        }
        long span = time.between(MS, 20 * SECOND);
        long service = time.oneOf(List.of(10 * MS, 300 * MS, 2 * SECOND));
        for (long i = time.between(1, 20); i > 0; i--) {
            time.after(
                    time.between(0, span),
                    () -> cluster.send(app, time.between(MS, service))
                            .filter(request -> time.chance(5))
                            .ifPresent(request -> request.leaveAfter(time.between(0, 3 * SECOND))));
        }
        time.after(span + time.between(0, time.oneOf(List.of(SECOND, 40 * SECOND))), () -> nextBurst(app));
    }

    private void fault(FakeDeployment app) {
        if (time.chance(60)) {
            app.live().stream()
                    .filter(FakePod::ready)
                    .findFirst()
                    .ifPresent(pod -> pod.crash(MS, time.between(100 * MS, 5 * SECOND)));
        } else if (!app.broken) {
            app.breakStarts(Optional.of("it crashes").filter(plain -> time.chance(50)));
            time.after(time.between(SECOND, 50 * SECOND), () -> app.repair(false));
        }
    }

    private void recover(boolean faults) {
        time.run(MINUTE);
        cluster.awaitAnswers(5 * MINUTE);
        for (SimulatedRequest request : cluster.requests) {
            time.require(
                    request.outcome != SimulatedRequest.Outcome.TIMED_OUT
                            && (faults
                                    || request.outcome == SimulatedRequest.Outcome.SERVED
                                    || request.outcome == SimulatedRequest.Outcome.LEFT),
                    () -> request + " ended as " + request.outcome);
        }
        time.await(
                "all sleep",
                2 * MINUTE,
                () -> apps.stream().allMatch(app -> !app.workload().running()));
        time.run(10 * SECOND);
        int writes = cluster.writes();
        time.run(30 * SECOND);
        time.require(cluster.writes() == writes, () -> "a settled system wrote");
    }
}
