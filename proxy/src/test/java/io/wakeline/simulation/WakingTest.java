package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How many instances a wake takes, and how a backlog is shared among them. */
class WakingTest {
    private final SimulatedCluster cluster = new SimulatedCluster(1, 2);
    private final VirtualTime time = cluster.time;

    @ParameterizedTest
    @ValueSource(strings = {"max-scale=100", "max-scale=100 max-concurrency=10"})
    void aSlowStarterIsSizedForItsWorkAndNotForItsBacklog(String settings) {
        FakeDeployment app = cluster.deploy("app", settings + " sleep-after=30s");
        app.startTime = () -> 20 * SECOND;
        Runnable wakeAndSleep = () -> {
            cluster.repeat(10 * MS, MINUTE, () -> cluster.send(app, 50 * MS));
            time.run(MINUTE);
            time.await("it sleeps", 3 * MINUTE, app.pods::isEmpty);
        };
        wakeAndSleep.run();
        int startedBefore = app.podsStarted;

        wakeAndSleep.run();

        assertThat(app.podsStarted - startedBefore).isBetween(1, 3);
        assertThat(cluster.outcomes()).isEqualTo(Map.of(SimulatedRequest.Outcome.SERVED, 12_000L));
    }

    @Test
    void oneRequestWithMaxConcurrencyOneStartsOneInstance() {
        FakeDeployment app = cluster.deploy("app", "max-concurrency=1 max-scale=10 sleep-after=30s");
        app.startTime = () -> 20 * SECOND;

        SimulatedRequest request = cluster.send(cluster.follower(), app, 10 * SECOND);
        time.run(2 * MINUTE);

        assertThat(request.outcome).isEqualTo(SimulatedRequest.Outcome.SERVED);
        assertThat(app.podsStarted).isOne();
        assertThat(app.replicas).isZero();
    }

    /** The cluster itself checks that no instance has more than ten. */
    @Test
    void instancesThatAreReadyLaterShareTheBacklog() {
        FakeDeployment app = cluster.deploy("app", "max-concurrency=10 max-scale=5");
        app.startTime = () -> (2 + app.podsStarted) * SECOND;

        for (int i = 0; i < 1000; i++) {
            cluster.send(cluster.follower(), app, 500 * MS);
        }
        cluster.awaitAnswers(MINUTE);

        assertThat(cluster.outcomes()).isEqualTo(Map.of(SimulatedRequest.Outcome.SERVED, 1000L));
        assertThat(app.pods).hasSize(5).allSatisfy(pod -> assertThat(pod.served).isBetween(100, 300));
    }

    @Test
    void aNewInstanceTakesItsTargetOfABacklogAndTwiceAsMuchEachSecond() {
        FakeDeployment app = cluster.deploy("app", "target=5");
        for (int i = 0; i < 30; i++) {
            cluster.send(cluster.follower(), app, MINUTE);
        }
        time.await("it is ready", MINUTE, () -> app.ready() == 1);
        time.run(SECOND / 2);

        for (int expected : List.of(5, 10, 20, 30)) {
            assertThat(app.pods.get(0).requests).hasSize(expected);
            time.run(SECOND);
        }
    }

    @Test
    void aWakeNeedsNoScalerAndIsTriedUntilItLands() {
        FakeDeployment app = cluster.deploy("app", "max-scale=1");
        SimulatedInterceptor follower = cluster.follower();
        cluster.leader().die();
        long until = time.now() + 5 * SECOND;
        cluster.api.outcomes =
                () -> time.now() < until ? FakeApiServer.WriteOutcome.REFUSED : FakeApiServer.WriteOutcome.ANSWERED;

        SimulatedRequest request = cluster.send(follower, app, MS);
        cluster.awaitAnswers(8 * SECOND);

        assertThat(request.outcome).isEqualTo(SimulatedRequest.Outcome.SERVED);
        assertThat(cluster.lease.holder()).isEmpty();
    }
}
