package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.scaler.collect.InterceptorHealth;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Unknown is not zero: restarts, outages and silent interceptors. */
class MissingCountsTest {
    private final SimulatedCluster cluster = new SimulatedCluster(1, 2);
    private final VirtualTime time = cluster.time;
    private final FaultInjector faults = new FaultInjector(cluster);

    @Test
    void busyRevisionsStayUpAfterARestartThatLeavesTheirCountsUnknown() {
        SimulatedInterceptor busy = cluster.follower();
        List<FakeDeployment> apps = deployMany("sleep-after=5s window=5s");
        apps.forEach(app -> cluster.send(busy, app, 10 * MINUTE));
        time.run(10 * SECOND);
        int writes = cluster.writes();

        busy.apiCutUntil = time.now() + 2 * MINUTE; // So that the Lease goes to the process that knows nothing.
        faults.silence(busy, 2 * MINUTE, true);
        faults.crash(cluster.leader(), SECOND, true);
        time.run(MINUTE);

        assertThat(cluster.leader()).isNotSameAs(busy);
        assertThat(cluster.overview().revisions()).hasSize(apps.size()).allSatisfy(status -> {
            assertThat(status.desired()).isEmpty();
            assertThat(status.reason()).contains("the counts of " + busy.name + " are missing");
        });
        assertThat(cluster.writes()).isEqualTo(writes);
        assertThat(apps).allMatch(app -> app.ready() == 1);
    }

    @Test
    void aRestartRewritesNoSize() {
        SimulatedInterceptor busy = cluster.follower();
        List<FakeDeployment> apps = deployMany("target=1.5 max-scale=10 window=10s");
        for (int i = 0; i < 100; i++) {
            cluster.send(busy, apps.get(i % 10), 10 * MINUTE);
        }
        time.run(30 * SECOND);
        assertThat(apps.subList(0, 10)).allMatch(app -> app.replicas == 7);
        int writes = cluster.writes();

        faults.crash(cluster.leader(), SECOND, true);
        time.run(MINUTE);

        assertThat(cluster.overview().revisions())
                .allMatch(status -> status.desired().isPresent());
        assertThat(cluster.writes()).isEqualTo(writes);
    }

    private List<FakeDeployment> deployMany(String settings) {
        return IntStream.range(0, 200)
                .mapToObj(i -> cluster.deploy("app" + i, settings))
                .toList();
    }

    @Test
    void aSilentInterceptorsLoadStandsAndOthersAddToIt() {
        FakeDeployment app = cluster.awake("target=1 max-scale=10 window=5s");
        SimulatedInterceptor silent = cluster.follower();
        IntStream.range(0, 3).forEach(i -> cluster.send(silent, app, 20 * SECOND));
        time.run(10 * SECOND);

        faults.silence(silent, 5 * MINUTE, true);
        IntStream.range(0, 2).forEach(i -> cluster.send(cluster.leader(), app, 20 * SECOND));
        time.await("it is raised", 10 * SECOND, () -> app.replicas == 5);
        time.run(4 * MINUTE);

        assertThat(app.replicas).isEqualTo(5);
        assertThat(cluster.overview().interceptors())
                .contains(new InterceptorHealth(silent.name, InterceptorHealth.State.SKIPPED));
        time.await("it is lowered once the counts are back", 2 * MINUTE, () -> app.replicas <= 1);
        assertThat(cluster.overview().interceptors()).allMatch(one -> one.state() == InterceptorHealth.State.HEALTHY);
    }

    @Test
    void aSilentInterceptorThatIsReadyIsNeverForgotten() {
        FakeDeployment app = silenceTheFollower();

        time.run(30 * MINUTE);

        assertThat(app.replicas).isOne();
    }

    @Test
    void oneThatIsSilentAndNotReadyIsForgottenAfterThirtySeconds() {
        FakeDeployment app = silenceTheFollower();

        cluster.setInterceptorPod(cluster.follower().name, false, false);

        assertSleepsAfter(app, 30 * SECOND + 5 * SECOND);
    }

    @Test
    void aTerminatingOneIsForgottenOnlyWhenItsPodIsGone() {
        FakeDeployment app = silenceTheFollower();
        SimulatedInterceptor silent = cluster.follower();

        cluster.setInterceptorPod(silent.name, false, true);
        time.run(5 * MINUTE);
        silent.die();
        cluster.removeInterceptorPod(silent.name);

        assertSleepsAfter(app, 5 * SECOND);
    }

    @Test
    void aRestartedOneCountsAgainAndWhatItHadIsTakenForRecent() {
        FakeDeployment app = silenceTheFollower();
        time.run(MINUTE);

        faults.crash(cluster.follower(), 0, true);

        assertSleepsAfter(app, 5 * SECOND);
    }

    @Test
    void aRestartedOneIsForgottenAtOnceEvenIfItNeverAnswers() {
        FakeDeployment app = cluster.awake("sleep-after=5s window=5s");
        SimulatedInterceptor old = cluster.follower();
        cluster.send(old, app, 10 * MINUTE);
        time.run(10 * SECOND);

        old.die();
        cluster.startProcess(old.name).die();

        time.run(2 * SECOND);
        assertThat(cluster.status(app).inFlight()).isZero();
        assertThat(app.replicas).isOne();
        time.await("it sleeps", 10 * SECOND, () -> app.replicas == 0);
    }

    @Test
    void oneThatIsDrainingAndStillAnswersIsCountedAsUsual() {
        FakeDeployment app = cluster.awake("sleep-after=5s");
        SimulatedInterceptor leaving = cluster.follower();
        SimulatedRequest request = cluster.send(leaving, app, 20 * SECOND);

        leaving.stop(true, () -> cluster.removeInterceptorPod(leaving.name));
        time.run(10 * SECOND);

        assertThat(cluster.status(app).inFlight()).isOne();
        assertThat(cluster.overview().interceptors())
                .contains(new InterceptorHealth(leaving.name, InterceptorHealth.State.DRAINING));
        cluster.awaitAnswers(MINUTE);
        assertThat(request.outcome).isEqualTo(SimulatedRequest.Outcome.SERVED);
        assertSleepsAfter(app, 5 * SECOND);
    }

    @Test
    void anApiOutageStopsNoTrafficAndLowersNothingOnItsReturn() {
        FakeDeployment app = cluster.awake("target=2 max-scale=5 window=10s");
        cluster.repeat(100 * MS, 4 * MINUTE, () -> cluster.send(app, 500 * MS));
        time.run(MINUTE);
        int writes = app.writes;

        faults.apiOutage(MINUTE);
        time.run(3 * MINUTE);
        cluster.awaitAnswers(SECOND);

        assertThat(app.replicas).isEqualTo(3);
        assertThat(app.writes).isEqualTo(writes);
        assertThat(cluster.outcomes()).containsOnlyKeys(SimulatedRequest.Outcome.SERVED);
    }

    private FakeDeployment silenceTheFollower() {
        FakeDeployment app = cluster.awake("sleep-after=5s");
        faults.silence(cluster.follower(), 60 * MINUTE, true);
        return app;
    }

    /** Give or take the rounds, which come once a second. */
    private void assertSleepsAfter(FakeDeployment app, long span) {
        time.run(span - SECOND);
        assertThat(app.replicas).isOne();
        time.await("it sleeps", 5 * SECOND, () -> app.replicas == 0);
    }
}
