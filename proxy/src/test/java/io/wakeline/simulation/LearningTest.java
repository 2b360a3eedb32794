package io.wakeline.simulation;

import static io.wakeline.simulation.Timeline.MINUTE;
import static io.wakeline.simulation.Timeline.MS;
import static io.wakeline.simulation.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code sleep-after: auto} in the running scaler. */
class LearningTest {
    private final World world = new World(1, 2);
    private final Timeline time = world.time;
    private final Deployment app = world.deploy("job", "sleep-after=auto");

    /** Tells for each call whether it had to wait for a start. */
    private List<Boolean> call(int times, long period) {
        List<Boolean> cold = new ArrayList<>();
        for (int i = 0; i < times; i++) {
            Request request = world.send(app, 50 * MS).orElseThrow();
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
        Node old = world.leader();
        world.send(old, app, 50 * MS);
        time.run(16 * MINUTE);
        assertThat(world.status(app).reason()).isEqualTo("no requests; called every 20 min; waking at 01:57 Z");
        assertThat(world.history.writes).isLessThanOrEqualTo(5);

        old.die();
        world.unseat(old.name);
        time.run(4 * MINUTE);

        assertThat(call(2, 20 * MINUTE)).containsOnly(false);
    }

    @Test
    void steadyTrafficWritesNoHistory() {
        call(2400, SECOND);

        assertThat(world.history.writes).isZero();
    }
}
