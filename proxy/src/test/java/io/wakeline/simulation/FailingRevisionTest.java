package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.RevisionNotice;
import io.wakeline.scaler.status.RevisionStatus;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Revisions that cannot start, start slowly, or do not stay up. */
class FailingRevisionTest {
    private final SimulatedCluster cluster = new SimulatedCluster(1, 2);
    private final VirtualTime time = cluster.time;

    @Test
    void anInstanceThatKeepsRefusingIsReportedAgainAndAgain() {
        FakeDeployment app = cluster.awake("target=1");
        FakePod pod = app.live().get(0);
        pod.crash(MINUTE, SECOND);

        cluster.send(app, MS);
        time.run(18 * SECOND);

        assertThat(pod.unreachableReports).isEqualTo(3);
    }

    @Test
    void aRevisionThatPanicsAndNeverStartsReachesZeroAtItsProgressDeadline() {
        FakeDeployment app = cluster.deploy("app", "max-concurrency=2 timeout=30s max-scale=10 progress-deadline=5m");
        app.breakStarts(Optional.empty());
        for (int i = 0; i < 4; i++) {
            cluster.send(app, MS);
        }

        time.run(29 * SECOND);
        assertThat(cluster.status(app).reason()).contains("panic");
        assertThat(app.replicas).isGreaterThan(1);
        cluster.awaitAnswers(SECOND);
        assertThat(cluster.outcomes()).isEqualTo(Map.of(SimulatedRequest.Outcome.TIMED_OUT, 4L));

        time.run(4 * MINUTE + 29 * SECOND);
        assertThat(app.replicas).isPositive();
        time.await("it is at zero", 3 * SECOND, () -> app.replicas == 0);
        assertThat(cluster.status(app).state()).isEqualTo(RevisionStatus.State.FAILED);
    }

    @Test
    void aSlowStarterIsNotFailedBecauseItsRequestsTimedOut() {
        FakeDeployment app = cluster.deploy("app", "timeout=30s sleep-after=10s");
        app.startTime = () -> 3 * MINUTE;

        SimulatedRequest early = cluster.send(cluster.follower(), app, MS);
        time.await("it is ready", 4 * MINUTE, () -> app.ready() == 1);
        time.run(8 * SECOND);
        SimulatedRequest late = cluster.send(cluster.follower(), app, MS);
        cluster.awaitAnswers(10 * MS);

        assertThat(early.outcome).isEqualTo(SimulatedRequest.Outcome.TIMED_OUT);
        assertThat(late.outcome).isEqualTo(SimulatedRequest.Outcome.SERVED);
        assertThat(app.noticesOf(RevisionNotice.Kind.FAILED)).isEmpty();
    }

    @Test
    void aFailedRevisionIsTriedAgainAfterGrowingPausesUntilANewTemplateClearsTheFailure() {
        FakeDeployment app = cluster.deploy("app", "progress-deadline=20s");
        app.breakStarts(Optional.empty());
        cluster.repeat(SECOND / 2, 10 * MINUTE, () -> cluster.send(app, MS));
        time.await("it is tried", SECOND, () -> app.replicas > 0);

        for (long pause : List.of(10 * SECOND, 20 * SECOND, 40 * SECOND)) {
            time.await("it fails", 22 * SECOND, () -> app.replicas == 0);
            long failedAt = time.now();
            time.await("it is tried again", 2 * MINUTE, () -> app.replicas > 0);
            assertThat(time.now() - failedAt).isBetween(pause, pause + SECOND);
        }
        time.await("it fails", 22 * SECOND, () -> app.replicas == 0);
        time.run(SECOND);
        assertThat(cluster.outcomes()).containsOnlyKeys(SimulatedRequest.Outcome.REFUSED);

        app.repair(true);
        time.await("it serves", 3 * SECOND, () -> cluster.outcomes().containsKey(SimulatedRequest.Outcome.SERVED));
        assertThat(cluster.status(app).state()).isEqualTo(RevisionStatus.State.AWAKE);
    }

    @Test
    void anIdleAppThatKeepsCrashingStillSleeps() {
        FakeDeployment app = cluster.awake("sleep-after=1m");
        FakePod pod = app.pods.get(0);
        cluster.repeat(7 * SECOND, 5 * MINUTE, () -> {
            if (pod.ready()) {
                pod.crash(0, 2 * SECOND);
            }
        });

        time.await("it sleeps", 65 * SECOND, app.pods::isEmpty);

        assertThat(app.noticesOf(RevisionNotice.Kind.SLEEPING)).containsExactly("going to sleep: idle for 1m");
    }
}
