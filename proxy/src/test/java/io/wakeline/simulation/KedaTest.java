package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.wakeline.app.WorkloadTraits;
import io.wakeline.platform.RevisionNotice;
import io.wakeline.scaler.decide.KedaDemand;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the scaler counts for KEDA, which the tests play by overwriting the replicas. */
class KedaTest {
    private final SimulatedCluster cluster = new SimulatedCluster(1, 2);
    private final VirtualTime time = cluster.time;

    @Test
    void oneShortRequestIsActiveForSleepAfterAndAStartAloneIsNot() {
        FakeDeployment app = started("sleep-after=20s");
        assertThat(demand(app).active()).isFalse();

        cluster.send(cluster.follower(), app, MS);
        time.run(18 * SECOND);
        assertThat(demand(app).active()).isTrue();
        time.run(3 * SECOND);
        assertThat(demand(app).active()).isFalse();

        time.run(10 * MINUTE);
        assertThat(app.writes).isZero();
    }

    @ParameterizedTest
    @CsvSource({"concurrency, 4", "rps, 20"})
    void theLoadIsTheWindowsAverageOverAllInterceptors(String metric, double load) {
        FakeDeployment app = started("window=10s target=1 metric=" + metric);
        cluster.repeat(50 * MS, 20 * SECOND, () -> cluster.send(app, 200 * MS));

        time.run(20 * SECOND);
        assertThat(demand(app).load()).isCloseTo(load, within(load / 10));
        time.run(5 * SECOND);
        assertThat(demand(app).load()).isCloseTo(load / 2, within(load / 10));
        assertThat(app.writes).isZero();
    }

    @Test
    void aMissedDeadlineIsInactiveAndStaysSoUntilARequestAfterThePause() {
        FakeDeployment app = scaledByKeda("progress-deadline=30s");
        app.breakStarts(Optional.empty());
        SimulatedRequest first = cluster.send(cluster.follower(), app, MS);
        time.run(SECOND);
        assertThat(demand(app).active()).isTrue();
        app.overwrite(1);

        cluster.awaitAnswers(MINUTE);
        assertThat(first.outcome).isNotEqualTo(SimulatedRequest.Outcome.SERVED);
        assertThat(app.noticesOf(RevisionNotice.Kind.FAILED)).hasSize(1);
        assertThat(demand(app).active()).isFalse();
        app.overwrite(0);
        time.run(MINUTE);
        assertThat(demand(app).active()).isFalse();

        cluster.send(cluster.follower(), app, MS);
        time.run(SECOND);
        assertThat(demand(app).active()).isTrue();
        assertThat(app.writes).isZero();
    }

    @Test
    void aScaleInUnderWayIsCalledOffWhenKedaTakesOver() {
        FakeDeployment app = cluster.awake("target=1 max-scale=2 window=5s");
        app.overwrite(2);
        List<FakeDeployment> drained = new ArrayList<>();
        cluster.onDrain = (scaler, which) -> drained.add(which);
        time.await("a drain is ordered", MINUTE, () -> !drained.isEmpty());
        app.autoscaler = WorkloadTraits.Autoscaler.KEDA;
        app.publish(true);
        time.run(10 * SECOND);

        cluster.repeat(50 * MS, 2 * SECOND, () -> cluster.send(app, 500 * MS));
        time.run(5 * SECOND);

        assertThat(app.live())
                .hasSize(2)
                .allSatisfy(pod -> assertThat(pod.served).isGreaterThan(5));
    }

    private FakeDeployment scaledByKeda(String settings) {
        FakeDeployment app = cluster.deploy("api", settings);
        app.autoscaler = WorkloadTraits.Autoscaler.KEDA;
        app.publish(true);
        time.run(20 * SECOND);
        return app;
    }

    private FakeDeployment started(String settings) {
        FakeDeployment app = scaledByKeda(settings);
        app.overwrite(1);
        time.run(3 * SECOND);
        return app;
    }

    private KedaDemand demand(FakeDeployment app) {
        return cluster.status(app).demand().orElseThrow();
    }
}
