package io.wakeline.simulation;

import static io.wakeline.simulation.Timeline.MINUTE;
import static io.wakeline.simulation.Timeline.MS;
import static io.wakeline.simulation.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.scaler.collect.InterceptorHealth;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Unknown is not zero: restarts, outages and silent interceptors. */
class MissingCountsTest {
    private final World world = new World(1, 2);
    private final Timeline time = world.time;
    private final Faults faults = new Faults(world);

    @Test
    void busyRevisionsStayUpAfterARestartThatLeavesTheirCountsUnknown() {
        Node busy = world.follower();
        List<Deployment> apps = deployMany("sleep-after=5s window=5s");
        apps.forEach(app -> world.send(busy, app, 10 * MINUTE));
        time.run(10 * SECOND);
        int writes = world.writes();

        busy.apiCutUntil = time.now() + 2 * MINUTE; // So that the Lease goes to the process that knows nothing.
        faults.silence(busy, 2 * MINUTE, true);
        faults.crash(world.leader(), SECOND, true);
        time.run(MINUTE);

        assertThat(world.leader()).isNotSameAs(busy);
        assertThat(world.overview().revisions()).hasSize(apps.size()).allSatisfy(status -> {
            assertThat(status.desired()).isEmpty();
            assertThat(status.reason()).contains("the counts of " + busy.name + " are missing");
        });
        assertThat(world.writes()).isEqualTo(writes);
        assertThat(apps).allMatch(app -> app.ready() == 1);
    }

    @Test
    void aRestartRewritesNoSize() {
        Node busy = world.follower();
        List<Deployment> apps = deployMany("target=1.5 max-scale=10 window=10s");
        for (int i = 0; i < 100; i++) {
            world.send(busy, apps.get(i % 10), 10 * MINUTE);
        }
        time.run(30 * SECOND);
        assertThat(apps.subList(0, 10)).allMatch(app -> app.replicas == 7);
        int writes = world.writes();

        faults.crash(world.leader(), SECOND, true);
        time.run(MINUTE);

        assertThat(world.overview().revisions())
                .allMatch(status -> status.desired().isPresent());
        assertThat(world.writes()).isEqualTo(writes);
    }

    private List<Deployment> deployMany(String settings) {
        return IntStream.range(0, 200)
                .mapToObj(i -> world.deploy("app" + i, settings))
                .toList();
    }

    @Test
    void aSilentInterceptorsLoadStandsAndOthersAddToIt() {
        Deployment app = world.awake("target=1 max-scale=10 window=5s");
        Node silent = world.follower();
        IntStream.range(0, 3).forEach(i -> world.send(silent, app, 20 * SECOND));
        time.run(10 * SECOND);

        faults.silence(silent, 5 * MINUTE, true);
        IntStream.range(0, 2).forEach(i -> world.send(world.leader(), app, 20 * SECOND));
        time.await("it is raised", 10 * SECOND, () -> app.replicas == 5);
        time.run(4 * MINUTE);

        assertThat(app.replicas).isEqualTo(5);
        assertThat(world.overview().interceptors())
                .contains(new InterceptorHealth(silent.name, InterceptorHealth.State.SKIPPED));
        time.await("it is lowered once the counts are back", 2 * MINUTE, () -> app.replicas <= 1);
        assertThat(world.overview().interceptors()).allMatch(one -> one.state() == InterceptorHealth.State.HEALTHY);
    }

    @Test
    void aSilentInterceptorThatIsReadyIsNeverForgotten() {
        Deployment app = silenceTheFollower();

        time.run(30 * MINUTE);

        assertThat(app.replicas).isOne();
    }

    @Test
    void oneThatIsSilentAndNotReadyIsForgottenAfterThirtySeconds() {
        Deployment app = silenceTheFollower();

        world.seat(world.follower().name, false, false);

        assertSleepsAfter(app, 30 * SECOND + 5 * SECOND);
    }

    @Test
    void aTerminatingOneIsForgottenOnlyWhenItsPodIsGone() {
        Deployment app = silenceTheFollower();
        Node silent = world.follower();

        world.seat(silent.name, false, true);
        time.run(5 * MINUTE);
        silent.die();
        world.unseat(silent.name);

        assertSleepsAfter(app, 5 * SECOND);
    }

    @Test
    void aRestartedOneCountsAgainAndWhatItHadIsTakenForRecent() {
        Deployment app = silenceTheFollower();
        time.run(MINUTE);

        faults.crash(world.follower(), 0, true);

        assertSleepsAfter(app, 5 * SECOND);
    }

    @Test
    void aRestartedOneIsForgottenAtOnceEvenIfItNeverAnswers() {
        Deployment app = world.awake("sleep-after=5s window=5s");
        Node old = world.follower();
        world.send(old, app, 10 * MINUTE);
        time.run(10 * SECOND);

        old.die();
        world.startProcess(old.name).die();

        time.run(2 * SECOND);
        assertThat(world.status(app).inFlight()).isZero();
        assertThat(app.replicas).isOne();
        time.await("it sleeps", 10 * SECOND, () -> app.replicas == 0);
    }

    @Test
    void oneThatIsDrainingAndStillAnswersIsCountedAsUsual() {
        Deployment app = world.awake("sleep-after=5s");
        Node leaving = world.follower();
        Request request = world.send(leaving, app, 20 * SECOND);

        leaving.stop(true, () -> world.unseat(leaving.name));
        time.run(10 * SECOND);

        assertThat(world.status(app).inFlight()).isOne();
        assertThat(world.overview().interceptors())
                .contains(new InterceptorHealth(leaving.name, InterceptorHealth.State.DRAINING));
        world.awaitAnswers(MINUTE);
        assertThat(request.outcome).isEqualTo(Request.Outcome.SERVED);
        assertSleepsAfter(app, 5 * SECOND);
    }

    @Test
    void anApiOutageStopsNoTrafficAndLowersNothingOnItsReturn() {
        Deployment app = world.awake("target=2 max-scale=5 window=10s");
        world.repeat(100 * MS, 4 * MINUTE, () -> world.send(app, 500 * MS));
        time.run(MINUTE);
        int writes = app.writes;

        faults.apiOutage(MINUTE);
        time.run(3 * MINUTE);
        world.awaitAnswers(SECOND);

        assertThat(app.replicas).isEqualTo(3);
        assertThat(app.writes).isEqualTo(writes);
        assertThat(world.outcomes()).containsOnlyKeys(Request.Outcome.SERVED);
    }

    private Deployment silenceTheFollower() {
        Deployment app = world.awake("sleep-after=5s");
        faults.silence(world.follower(), 60 * MINUTE, true);
        return app;
    }

    /** Give or take the rounds, which come once a second. */
    private void assertSleepsAfter(Deployment app, long span) {
        time.run(span - SECOND);
        assertThat(app.replicas).isOne();
        time.await("it sleeps", 5 * SECOND, () -> app.replicas == 0);
    }
}
