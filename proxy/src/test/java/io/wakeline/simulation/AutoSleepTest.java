package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code sleep-after: auto} in the running scaler. */
class AutoSleepTest {
    private final SimulatedCluster cluster = new SimulatedCluster(1, 2);
    private final VirtualTime time = cluster.time;
    private final FakeDeployment app = cluster.deploy("job", "sleep-after=auto");

    /** Tells for each call whether it had to wait for a start. */
    private List<Boolean> call(int times, long period) {
        List<Boolean> cold = new ArrayList<>();
        for (int i = 0; i < times; i++) {
            SimulatedRequest request = cluster.send(app, 50 * MS).orElseThrow();
            time.run(period);
            cold.add(request.grantedAt - request.sentAt > 100 * MS);
        }
        return cold;
    }

    @Test
    void anAppThatIsCalledEveryTenSecondsSleepsBetweenCallsAndIsAwakeForEach() {
        call(6, 10 * SECOND);
        int started = app.podsStarted;

        assertThat(call(30, 10 * SECOND)).containsOnly(false);
        assertThat(app.podsStarted - started).isEqualTo(30);

        time.run(MINUTE);
        assertThat(app.pods).as("once the calls stop").isEmpty();
        assertThat(app.podsStarted - started).isEqualTo(30);
    }

    @Test
    void theNextLeaderGoesOnFromTheStoredHistoryWhichIsWrittenRarely() {
        assertThat(call(5, 20 * MINUTE)).containsExactly(true, true, true, false, false);
        SimulatedInterceptor old = cluster.leader();
        cluster.send(old, app, 50 * MS);
        time.run(16 * MINUTE);
        assertThat(cluster.status(app).reason()).isEqualTo("no requests; called every 20 min; waking at 01:57 Z");
        assertThat(cluster.history.writes).isLessThanOrEqualTo(5);

        old.die();
        cluster.removeInterceptorPod(old.name);
        time.run(4 * MINUTE);

        assertThat(call(2, 20 * MINUTE)).containsOnly(false);
    }

    @Test
    void steadyTrafficWritesNoHistory() {
        call(2400, SECOND);

        assertThat(cluster.history.writes).isZero();
    }
}
