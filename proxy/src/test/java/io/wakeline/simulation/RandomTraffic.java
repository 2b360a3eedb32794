package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;

import java.util.List;

/** Random clients for one revision, in periods, with silences long enough for it to sleep. */
final class RandomTraffic {
    private final SimulatedCluster cluster;
    private final VirtualTime time;
    private final FakeDeployment app;
    private final long until;

    RandomTraffic(SimulatedCluster cluster, FakeDeployment app, long until) {
        this.cluster = cluster;
        this.time = cluster.time;
        this.app = app;
        this.until = until;
    }

    /** Adds jobs and their busy check, and a few silent TCP sessions of up to several times {@code sleep-after}. */
    void addJobsAndSessions() {
        app.set("busy-path=/busy");
        app.jobs.randomise(until);
        for (long i = time.between(0, 3); i > 0; i--) {
            time.after(
                    time.between(0, until - time.now()), () -> cluster.openSession(app, time.between(SECOND, MINUTE)));
        }
    }

    /** Four seeds in ten. The others keep the runs that {@link SimulationTest#rareSeedsStillHold} relies on. */
    static boolean hasJobsAndSessions(long seed) {
        return List.of(0, 1, 5, 9).contains(Math.floorMod(seed, 10));
    }

    void nextPeriod() {
        long span = Math.min(time.between(3 * SECOND, 30 * SECOND), until - time.now());
        if (span <= 0) {
            return;
        }
        switch ((int) time.between(0, 7)) {
            case 0 -> send(time.between(SECOND, MINUTE));
            case 1 -> cluster.repeat(MS, time.between(2, 40) * MS, () -> send(time.between(10 * MS, 3 * SECOND)));
            case 2 -> cluster.repeat(time.between(SECOND, 8 * SECOND), span, () -> send(time.between(MS, 200 * MS)));
            case 3, 4 -> {
                long service = time.between(100 * MS, 4 * SECOND);
                cluster.repeat(time.between(150 * MS, SECOND), span, () -> send(time.between(service / 2, service)));
            }
            default -> {}
        }
        time.after(span, this::nextPeriod);
    }

    private void send(long service) {
        cluster.send(app, service)
                .filter(request -> time.chance(5))
                .ifPresent(request -> request.leaveAfter(time.between(0, 5 * SECOND)));
    }
}
