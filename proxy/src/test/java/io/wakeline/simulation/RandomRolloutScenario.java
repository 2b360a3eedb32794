package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;

import io.wakeline.platform.RevisionNotice;
import io.wakeline.settings.Keys;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One seed's scenario of an app whose revisions come and go among faults. The first is healthy, and is never deleted. */
final class RandomRolloutScenario {
    private static final long FAULT_PHASE = 3 * MINUTE;

    private final SimulatedCluster cluster;
    private final VirtualTime time;
    private final String settings;
    /** Those that have not been deleted, oldest first. */
    private final List<FakeDeployment> revisions = new ArrayList<>();

    private final Set<FakeDeployment> broken = new LinkedHashSet<>();
    private final List<FaultInjector.Fault> faults;
    private final boolean withJobs;
    private final long faultsEnd;
    private boolean deleted;

    private RandomRolloutScenario(long seed) {
        cluster = new SimulatedCluster(seed, 1 + Math.floorMod(seed, 3));
        time = cluster.time;
        settings = time.oneOf(List.of("target=1", "max-concurrency=3", "metric=rps target=2")) + " min-scale="
                + time.between(0, 1) + " max-scale=4 window=" + time.between(2, 10)
                + "s sleep-after=10s progress-deadline=30s timeout=60s";
        revisions.add(cluster.addRevision("v1", settings));
        time.await("v1 is stored", 10 * SECOND, () -> cluster.store.text().contains("v1"));
        time.run(SECOND);
        long lag = time.oneOf(List.of(10 * MS, 100 * MS, 1500 * MS));
        cluster.watchLag = () -> time.between(MS, lag);
        int share = time.oneOf(List.of(0, 0, 20, 40, 70));
        faults = new FaultInjector(cluster)
                .all().stream().filter(fault -> time.chance(share)).toList();
        withJobs = RandomTraffic.hasJobsAndSessions(seed);
        faultsEnd = time.now() + FAULT_PHASE;
    }

    static SimulatedCluster play(long seed) {
        RandomRolloutScenario run = new RandomRolloutScenario(seed);
        run.injectFaults();
        run.recover();
        return run.cluster;
    }

    private void injectFaults() {
        RandomTraffic traffic = new RandomTraffic(cluster, revisions.get(0), faultsEnd);
        if (withJobs) {
            traffic.addJobsAndSessions();
        }
        traffic.nextPeriod();
        for (long i = time.between(2, 10); i > 0; i--) {
            time.after(time.between(0, FAULT_PHASE), this::change);
        }
        for (long i = faults.isEmpty() ? 0 : time.between(3, 15); i > 0; i--) {
            time.after(time.between(0, FAULT_PHASE), () -> {
                if (!cluster.nodes.isEmpty()) {
                    time.oneOf(faults)
                            .inject(
                                    time.oneOf(cluster.nodes),
                                    time.oneOf(healthy()),
                                    time.between(SECOND, 30 * SECOND));
                }
            });
        }
        int failureRate = time.oneOf(List.of(0, 30, 80));
        cluster.store.outcomes = () -> time.chance(failureRate)
                ? time.oneOf(List.of(FakeApiServer.WriteOutcome.values()))
                : FakeApiServer.WriteOutcome.ANSWERED;
        time.run(FAULT_PHASE);
        cluster.store.outcomes = () -> FakeApiServer.WriteOutcome.ANSWERED;
    }

    private List<FakeDeployment> healthy() {
        return revisions.stream().filter(one -> !broken.contains(one)).toList();
    }

    private void change() {
        FakeDeployment any = time.oneOf(revisions);
        switch ((int) time.between(0, 7)) {
            case 0 -> time.oneOf(healthy()).set("weight=" + time.between(0, 3));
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
        FakeDeployment next =
                cluster.addRevision("v" + (cluster.apps.size() + 1), settings + (withJobs ? " busy-path=/busy" : ""));
        revisions.add(next);
        if (withJobs) {
            next.jobs.randomise(faultsEnd);
        }
        long start = time.oneOf(List.of(200 * MS, 3 * SECOND, 20 * SECOND));
        next.startTime = () -> time.between(start / 2, start);
        next.probeTime = () -> time.between(0, SECOND);
        if (time.chance(35)) {
            broken.add(next);
            next.breakStarts(time.chance(50) ? Optional.of("the image cannot be pulled") : Optional.empty());
        }
    }

    private void recover() {
        time.run(Math.max(0, cluster.faultsUntil - time.now()) + FakeApiServer.LATEST_LANDING);
        time.note("CALM");
        cluster.awaitAnswers(80 * SECOND); // The timeout and the longest service, less the wait above.
        for (SimulatedRequest request : cluster.requests) {
            time.require(request.tried.stream().noneMatch(broken::contains), () -> request + " met a broken revision");
            time.require(
                    !faults.isEmpty() || deleted || request.outcome != SimulatedRequest.Outcome.DROPPED,
                    () -> request + " was dropped with no fault");
        }
        // Each may get its turn to prove itself, after the longest pause that failures or hand scaling bring.
        time.run(revisions.size() * MINUTE + 5 * MINUTE);
        time.await(
                "only revisions with traffic have pods",
                revisions.stream()
                                .allMatch(one -> one.noticesOf(RevisionNotice.Kind.OVERRULED)
                                        .isEmpty())
                        ? SECOND
                        : 20 * MINUTE,
                () -> revisions.stream().allMatch(this::atRest));
        time.run(10 * SECOND);
        int writes = cluster.writes();
        time.run(30 * SECOND);
        time.require(cluster.writes() == writes, () -> "a settled system wrote");
        for (SimulatedInterceptor node : cluster.nodes) {
            time.require(
                    node.rolloutStore.problem().isEmpty(), () -> node + " still says " + node.rolloutStore.problem());
            for (FakeDeployment one : revisions) {
                time.require(
                        node.routesTo(one) == due(one), () -> node + " is wrong about whether " + one + " has traffic");
            }
            SimulatedRequest probe = cluster.send(node, revisions.get(0), MS);
            time.await(probe + " is served", MINUTE, () -> probe.outcome == SimulatedRequest.Outcome.SERVED);
        }
    }

    private boolean atRest(FakeDeployment one) {
        return one.replicas == (due(one) ? one.settings.get(Keys.MIN_SCALE) : 0) && one.pods.size() == one.replicas;
    }

    /** Whether it should have traffic. A fault can make a healthy revision miss its deadline, and the store then says so. */
    private boolean due(FakeDeployment one) {
        if (revisions.stream().anyMatch(RandomRolloutScenario::weighted)) {
            return weighted(one);
        }
        List<FakeDeployment> able = healthy().stream()
                .filter(other -> other.noticesOf(RevisionNotice.Kind.FAILED).isEmpty()
                        || !cluster.store.text().contains("\"" + other + "@" + other + "\":"))
                .toList();
        return one == able.get(able.size() - 1);
    }

    private static boolean weighted(FakeDeployment one) {
        return one.settings.get(Keys.WEIGHT).orElse(0) > 0;
    }
}
