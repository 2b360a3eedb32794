package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What keeps a revision awake, and how soon after that it sleeps. */
class IdlenessTest {
    /** The scaler's next round, the round that shows the drain done, and the write. */
    private static final long LATEST = 3 * SECOND;

    private final SimulatedCluster cluster = new SimulatedCluster(1, 2);
    private final VirtualTime time = cluster.time;

    /** Each request begins and ends between two reports. */
    @ParameterizedTest
    @ValueSource(ints = {4, 300})
    void oneShortRequestEveryHalfSleepAfterKeepsAnAppAwake(int seconds) {
        long sleepAfter = seconds * SECOND;
        FakeDeployment app = cluster.awake("sleep-after=" + seconds + "s");
        time.run(300 * MS);

        cluster.repeat(sleepAfter / 2, 10 * sleepAfter, () -> cluster.send(app, 5 * MS));
        time.run(10 * sleepAfter);

        assertThat(cluster.outcomes()).isEqualTo(Map.of(SimulatedRequest.Outcome.SERVED, 21L));
        assertThat(app.podsStarted).isOne();
        assertSleepsAt(cluster.requests.get(20).endedAt + sleepAfter, app);
    }

    @Test
    void aRequestThreeTimesSleepAfterCompletesAndOnlyThenIsTheAppIdle() {
        FakeDeployment app = cluster.awake("sleep-after=5m");

        SimulatedRequest download = cluster.send(cluster.follower(), app, 15 * MINUTE);
        cluster.awaitAnswers(16 * MINUTE);

        assertThat(download.outcome).isEqualTo(SimulatedRequest.Outcome.SERVED);
        assertThat(app.podsStarted).isOne();
        assertSleepsAt(download.endedAt + 5 * MINUTE, app);
    }

    @Test
    void minScaleNeedsNoRequestAndOutlastsSleepAfter() {
        FakeDeployment app = cluster.deploy("app", "min-scale=2 max-scale=2 sleep-after=1s window=1s");
        time.await("two are ready", MINUTE, () -> app.ready() == 2);

        time.run(30 * MINUTE);

        assertThat(app.ready()).isEqualTo(2);
        assertThat(cluster.status(app).reason()).endsWith("min-scale is 2");
        app.set("min-scale=0");
        time.await("it sleeps", 2 * LATEST, app.pods::isEmpty);
        assertThat(app.podsStarted).isEqualTo(2);
    }

    /** The cluster begins at midnight. */
    @Test
    void awakeHoursWakeAnAppAtTheirStartAndLetItSleepAtTheirEnd() {
        FakeDeployment app = cluster.deploy("app", "sleep-after=1s window=1s awake-hours=00:10-00:30");

        time.await("it is woken", 11 * MINUTE, () -> app.replicas == 1);

        assertThat(time.now()).isBetween(10 * MINUTE, 10 * MINUTE + LATEST);
        assertSleepsAt(30 * MINUTE, app);
        assertThat(app.podsStarted).isOne();
    }

    private void assertSleepsAt(long due, FakeDeployment app) {
        time.await("it sleeps", due + LATEST - time.now(), () -> app.replicas == 0);
        assertThat(time.now()).isGreaterThanOrEqualTo(due);
    }
}
