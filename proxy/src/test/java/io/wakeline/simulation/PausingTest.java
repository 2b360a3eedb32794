package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import io.wakeline.app.Pause;
import io.wakeline.scaler.manual.ManualOrder;
import io.wakeline.scaler.status.RevisionStatus;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code pause-after}, as the scaler decides it. */
class PausingTest {
    private final SimulatedCluster cluster = new SimulatedCluster(1, 1);
    private final VirtualTime time = cluster.time;

    private void awaitState(FakeDeployment app, RevisionStatus.State state, long limit) {
        time.await(
                app + " is " + state,
                limit,
                () -> cluster.leader().scaler.latest().orElseThrow().revisions().stream()
                        .anyMatch(one -> one.id().equals(app.id) && one.state() == state));
    }

    private List<String> events(FakeDeployment app) {
        return cluster.activity(app.id.name()).getJsonArray("events").stream()
                .map(event -> ((JsonObject) event).getString("kind"))
                .toList();
    }

    @Test
    void itIsPausedResumedByARequestAndStoppedAfterSleepAfter() {
        FakeDeployment app = cluster.awake("pause-after=5s sleep-after=1m");
        awaitState(app, RevisionStatus.State.PAUSED, 8 * SECOND);
        cluster.send(app, MS);
        cluster.awaitAnswers(100 * MS);
        time.run(50 * SECOND);
        assertThat(cluster.status(app).reason()).matches("idle for (49|50)s, sleeps after 1m");
        awaitState(app, RevisionStatus.State.ASLEEP, 12 * SECOND);

        assertThat(events(app)).containsExactly("sleep", "pause", "resume", "pause", "wake");
        assertThat(cluster.activity("app").getJsonArray("coldStarts")).hasSize(1);
    }

    @Test
    void aRequestAtAnyMomentOfThePauseIsServed() {
        FakeDeployment app = cluster.awake("pause-after=1s sleep-after=1h");
        app.controllerLag = () -> 0;
        for (long delay = 0; delay < 60 * MS; delay += 2 * MS) {
            long after = delay;
            int sent = cluster.requests.size();
            app.onDrain = () -> time.after(after, () -> cluster.send(app, 10 * MS));
            time.await("a request races the pause", MINUTE, () -> cluster.requests.size() > sent);
            cluster.awaitAnswers(2 * SECOND);
        }
        assertThat(cluster.outcomes()).containsOnlyKeys(SimulatedRequest.Outcome.SERVED);
    }

    @Test
    void whatAPausedAppNeedsMayPauseButDoesNotStop() {
        FakeDeployment database = cluster.deploy("database", "pause-after=1s sleep-after=2s");
        FakeDeployment cache = cluster.deploy("cache", "sleep-after=2s");
        FakeDeployment web = cluster.awake("needs=database,cache pause-after=2s sleep-after=1m");
        time.run(30 * SECOND);
        assertThat(List.of(web, database, cache))
                .extracting(app -> cluster.status(app).state())
                .containsExactly(RevisionStatus.State.PAUSED, RevisionStatus.State.PAUSED, RevisionStatus.State.AWAKE);
        assertThat(cluster.status(cache).reason()).isEqualTo("needed by app, which is paused");

        time.await(
                "all sleep",
                MINUTE,
                () -> Stream.of(web, database, cache)
                        .noneMatch(app -> app.workload().running()));
    }

    @Test
    void anOrderToSleepStopsAPausedAppAndOneToWakeResumesIt() {
        FakeDeployment app = cluster.awake("pause-after=1s sleep-after=never");
        awaitState(app, RevisionStatus.State.PAUSED, MINUTE);
        cluster.order(cluster.leader(), app, ManualOrder.Kind.WAKE, 0);
        awaitState(app, RevisionStatus.State.AWAKE, SECOND);
        awaitState(app, RevisionStatus.State.PAUSED, MINUTE);
        cluster.order(cluster.leader(), app, ManualOrder.Kind.SLEEP, 0);
        awaitState(app, RevisionStatus.State.ASLEEP, SECOND);
    }

    @Test
    void aBusyInstanceIsNotPaused() {
        FakeDeployment app = cluster.deploy("app", "pause-after=1s busy-path=/busy");
        app.jobs.jobTime = () -> 20 * SECOND;
        cluster.send(app, MS);
        time.run(20 * SECOND);
        assertThat(app.pause).isEqualTo(Pause.NONE);
        awaitState(app, RevisionStatus.State.PAUSED, 10 * SECOND);
    }
}
