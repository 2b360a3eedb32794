package io.wakeline.simulation;

import static io.wakeline.simulation.Timeline.MINUTE;
import static io.wakeline.simulation.Timeline.MS;
import static io.wakeline.simulation.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.RevisionNotice;
import io.wakeline.scaler.status.RevisionStatus;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Revisions that cannot start, start slowly, or do not stay up. */
class FailureTest {
    private final World world = new World(1, 2);
    private final Timeline time = world.time;

    @Test
    void anInstanceThatKeepsRefusingIsReportedAgainAndAgain() {
        Deployment app = world.awake("target=1");
        Pod pod = app.live().get(0);
        pod.crash(MINUTE, SECOND);

        world.send(app, MS);
        time.run(18 * SECOND);

        assertThat(pod.complaints).isEqualTo(3);
    }

    @Test
    void aRevisionThatPanicsAndNeverStartsReachesZeroAtItsProgressDeadline() {
        Deployment app = world.deploy("app", "max-concurrency=2 timeout=30s max-scale=10 progress-deadline=5m");
        app.breakStarts(Optional.empty());
        for (int i = 0; i < 4; i++) {
            world.send(app, MS);
        }

        time.run(29 * SECOND);
        assertThat(world.status(app).reason()).contains("panic");
        assertThat(app.replicas).isGreaterThan(1);
        world.awaitAnswers(SECOND);
        assertThat(world.outcomes()).isEqualTo(Map.of(Request.Outcome.TIMED_OUT, 4L));

        time.run(4 * MINUTE + 29 * SECOND);
        assertThat(app.replicas).isPositive();
        time.await("it is at zero", 3 * SECOND, () -> app.replicas == 0);
        assertThat(world.status(app).state()).isEqualTo(RevisionStatus.State.FAILED);
    }

    @Test
    void aSlowStarterIsNotFailedBecauseItsRequestsTimedOut() {
        Deployment app = world.deploy("app", "timeout=30s sleep-after=10s");
        app.startTime = () -> 3 * MINUTE;

        Request early = world.send(world.follower(), app, MS);
        time.await("it is ready", 4 * MINUTE, () -> app.ready() == 1);
        time.run(8 * SECOND);
        Request late = world.send(world.follower(), app, MS);
        world.awaitAnswers(10 * MS);

        assertThat(early.outcome).isEqualTo(Request.Outcome.TIMED_OUT);
        assertThat(late.outcome).isEqualTo(Request.Outcome.SERVED);
        assertThat(app.told(RevisionNotice.Kind.FAILED)).isEmpty();
    }

    @Test
    void aFailedRevisionIsTriedAgainAfterGrowingPausesUntilANewTemplateClearsTheFailure() {
        Deployment app = world.deploy("app", "progress-deadline=20s");
        app.breakStarts(Optional.empty());
        world.repeat(SECOND / 2, 10 * MINUTE, () -> world.send(app, MS));
        time.await("it is tried", SECOND, () -> app.replicas > 0);

        for (long pause : List.of(10 * SECOND, 20 * SECOND, 40 * SECOND)) {
            time.await("it fails", 22 * SECOND, () -> app.replicas == 0);
            long failedAt = time.now();
            time.await("it is tried again", 2 * MINUTE, () -> app.replicas > 0);
            assertThat(time.now() - failedAt).isBetween(pause, pause + SECOND);
        }
        time.await("it fails", 22 * SECOND, () -> app.replicas == 0);
        time.run(SECOND);
        assertThat(world.outcomes()).containsOnlyKeys(Request.Outcome.REFUSED);

        app.mend(true);
        time.await("it serves", 3 * SECOND, () -> world.outcomes().containsKey(Request.Outcome.SERVED));
        assertThat(world.status(app).state()).isEqualTo(RevisionStatus.State.AWAKE);
    }

    @Test
    void anIdleAppThatKeepsCrashingStillSleeps() {
        Deployment app = world.awake("sleep-after=1m");
        Pod pod = app.pods.get(0);
        world.repeat(7 * SECOND, 5 * MINUTE, () -> {
            if (pod.ready()) {
                pod.crash(0, 2 * SECOND);
            }
        });

        time.await("it sleeps", 65 * SECOND, app.pods::isEmpty);

        assertThat(app.told(RevisionNotice.Kind.SLEEPING)).containsExactly("going to sleep: idle for 1m");
    }
}
