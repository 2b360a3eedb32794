package io.wakeline.simulation;

import static io.wakeline.simulation.Timeline.MINUTE;
import static io.wakeline.simulation.Timeline.MS;
import static io.wakeline.simulation.Timeline.SECOND;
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
    private final World world = new World(1, 2);
    private final Timeline time = world.time;

    @Test
    void oneShortRequestIsActiveForSleepAfterAndAStartAloneIsNot() {
        Deployment app = started("sleep-after=20s");
        assertThat(demand(app).active()).isFalse();

        world.send(world.follower(), app, MS);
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
        Deployment app = started("window=10s target=1 metric=" + metric);
        world.repeat(50 * MS, 20 * SECOND, () -> world.send(app, 200 * MS));

        time.run(20 * SECOND);
        assertThat(demand(app).load()).isCloseTo(load, within(load / 10));
        time.run(5 * SECOND);
        assertThat(demand(app).load()).isCloseTo(load / 2, within(load / 10));
        assertThat(app.writes).isZero();
    }

    @Test
    void aMissedDeadlineIsInactiveAndStaysSoUntilARequestAfterThePause() {
        Deployment app = kedas("progress-deadline=30s");
        app.breakStarts(Optional.empty());
        Request first = world.send(world.follower(), app, MS);
        time.run(SECOND);
        assertThat(demand(app).active()).isTrue();
        app.overwrite(1);

        world.awaitAnswers(MINUTE);
        assertThat(first.outcome).isNotEqualTo(Request.Outcome.SERVED);
        assertThat(app.told(RevisionNotice.Kind.FAILED)).hasSize(1);
        assertThat(demand(app).active()).isFalse();
        app.overwrite(0);
        time.run(MINUTE);
        assertThat(demand(app).active()).isFalse();

        world.send(world.follower(), app, MS);
        time.run(SECOND);
        assertThat(demand(app).active()).isTrue();
        assertThat(app.writes).isZero();
    }

    @Test
    void aScaleInUnderWayIsCalledOffWhenKedaTakesOver() {
        Deployment app = world.awake("target=1 max-scale=2 window=5s");
        app.overwrite(2);
        List<Deployment> drained = new ArrayList<>();
        world.onDrain = (scaler, which) -> drained.add(which);
        time.await("a drain is ordered", MINUTE, () -> !drained.isEmpty());
        app.autoscaler = WorkloadTraits.Autoscaler.KEDA;
        app.publish(true);
        time.run(10 * SECOND);

        world.repeat(50 * MS, 2 * SECOND, () -> world.send(app, 500 * MS));
        time.run(5 * SECOND);

        assertThat(app.live())
                .hasSize(2)
                .allSatisfy(pod -> assertThat(pod.served).isGreaterThan(5));
    }

    private Deployment kedas(String settings) {
        Deployment app = world.deploy("api", settings);
        app.autoscaler = WorkloadTraits.Autoscaler.KEDA;
        app.publish(true);
        time.run(20 * SECOND);
        return app;
    }

    private Deployment started(String settings) {
        Deployment app = kedas(settings);
        app.overwrite(1);
        time.run(3 * SECOND);
        return app;
    }

    private KedaDemand demand(Deployment app) {
        return world.status(app).demand().orElseThrow();
    }
}
