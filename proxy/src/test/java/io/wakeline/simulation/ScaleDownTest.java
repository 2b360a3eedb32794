package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.RevisionNotice;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scale-in and sleep, and what can race them. */
class ScaleDownTest {
    private final SimulatedCluster cluster = new SimulatedCluster(1, 2);
    private final VirtualTime time = cluster.time;
    private final FaultInjector faults = new FaultInjector(cluster);

    /** The decision to sleep comes at the same moment in each of these clusters, so a first one can find it. */
    @ParameterizedTest
    @ValueSource(ints = {-50, -1, 0, 1, 2, 3, 5, 10, 15, 20, 30, 50, 100, 500})
    void aRequestThatRacesASleepIsServedInAtMostOneColdStart(int millisAfterTheDecision) {
        FakeDeployment dryRun = cluster.awake("sleep-after=5s");
        List<FakeDeployment> drained = new ArrayList<>();
        cluster.onDrain = (scaler, app) -> drained.add(app);
        time.await("it decides to sleep", MINUTE, () -> drained.contains(dryRun));

        SimulatedCluster race = new SimulatedCluster(1, 2);
        FakeDeployment app = race.awake("sleep-after=5s");
        app.startTime = () -> 6 * SECOND;
        race.time.run(time.now() + millisAfterTheDecision * MS - race.time.now());
        SimulatedRequest request = race.send(race.follower(), app, MS);
        race.awaitAnswers(6500 * MS);

        assertThat(request.outcome).isEqualTo(SimulatedRequest.Outcome.SERVED);
        assertThat(app.podsStarted).isBetween(1, millisAfterTheDecision < 0 ? 1 : 2);
    }

    @Test
    void scaleInTakesAnIdleInstanceAndLeavesTheLongRequest() {
        FakeDeployment app = cluster.awake("target=1 max-scale=2 window=5s");
        SimulatedRequest download = cluster.send(cluster.follower(), app, 5 * MINUTE);
        cluster.repeat(100 * MS, 10 * SECOND, () -> cluster.send(app, 100 * MS));
        time.await("two are ready", MINUTE, () -> app.ready() == 2);

        time.await("one is left", MINUTE, () -> app.pods.size() == 1);

        assertThat(app.pods).containsExactly(download.pod);
        assertThat(download.outcome).isNull();
    }

    @Test
    void nineTerminatingAndOneReadyWithLoadForFiveMakeFive() {
        FakeDeployment app = cluster.awake("target=2 max-scale=20 window=5s");
        app.stopTime = () -> 10 * MINUTE;
        app.overwrite(10);
        time.await(
                "nine are terminating",
                MINUTE,
                () -> app.pods.size() == 10 && app.live().size() == 1);
        app.peak = 0;

        for (int i = 0; i < 10; i++) {
            cluster.send(app, 5 * MINUTE);
        }
        time.run(MINUTE);

        assertThat(app.replicas).isEqualTo(5).isEqualTo(app.peak);
        assertThat(app.pods).hasSize(14);
    }

    @Test
    void requestsMoveToTheOtherInstanceWhenOneStopsListeningBeforeThePlatformSaysSo() {
        FakeDeployment app = cluster.awake("min-scale=2 max-scale=2");
        time.await("two are ready", MINUTE, () -> app.ready() == 2);
        time.run(SECOND);
        int before = app.pods.get(1).served;

        app.pods.get(0).crash(2 * SECOND, MINUTE);
        cluster.repeat(10 * MS, 4 * SECOND, () -> cluster.send(app, 20 * MS));
        time.run(5 * SECOND);

        assertThat(app.pods.get(1).served - before).isEqualTo(400);
        assertThat(cluster.outcomes()).containsOnlyKeys(SimulatedRequest.Outcome.SERVED);
    }

    @Test
    void anUnansweredSleepIsFencedBeforeItsInstanceServesAgain() {
        FakeDeployment app = cluster.awake("sleep-after=5s");
        sendASleepThatLandsLate(app);

        SimulatedRequest request = cluster.send(cluster.follower(), app, MINUTE);
        cluster.awaitAnswers(2 * MINUTE);

        assertThat(request.outcome).isEqualTo(SimulatedRequest.Outcome.SERVED);
        assertThat(app.podsStarted).isOne();
    }

    @Test
    void aNewInterceptorLearnsOfADeadLeadersWriteFromOneThatRemembers() {
        FakeDeployment app = cluster.awake("sleep-after=5s");
        sendASleepThatLandsLate(app);
        faults.crash(cluster.leader(), 20 * SECOND, false);
        cluster.api.outcomes = () -> FakeApiServer.WriteOutcome.REFUSED;
        time.await(
                "its replacement serves", 25 * SECOND, () -> cluster.serving().size() == 2);

        SimulatedRequest request = cluster.send(cluster.follower(), app, MINUTE);
        time.await("the write lands", MINUTE, () -> app.replicas == 0);
        assertThat(request.pod).isNull();

        cluster.api.outcomes = () -> FakeApiServer.WriteOutcome.ANSWERED;
        cluster.awaitAnswers(2 * MINUTE);
        assertThat(request.outcome).isEqualTo(SimulatedRequest.Outcome.SERVED);
    }

    /** The limit that docs/architecture.md describes. Should this fail because it is fixed, drop the excuse too. */
    @Test
    void aNewInterceptorCannotKnowOfAWriteThatNobodyRemembers() {
        FakeDeployment app = cluster.awake("sleep-after=5s");
        sendASleepThatLandsLate(app);
        app.controllerLag = () -> MS; // So that the pod goes before a wake can undo the write.
        List.copyOf(cluster.nodes).forEach(node -> faults.crash(node, SECOND, true));
        time.await("one serves", 10 * SECOND, () -> !cluster.serving().isEmpty());

        SimulatedRequest request = cluster.send(app, MINUTE).orElseThrow();
        cluster.awaitAnswers(2 * MINUTE);

        assertThat(request.outcome).isEqualTo(SimulatedRequest.Outcome.DROPPED);
        assertThat(cluster.counts.excused).containsOnlyKeys(Excuse.UNINFORMED_INTERCEPTOR);
    }

    private void sendASleepThatLandsLate(FakeDeployment app) {
        int writes = app.writes;
        cluster.api.outcomes =
                () -> app.writes == writes ? FakeApiServer.WriteOutcome.LATE : FakeApiServer.WriteOutcome.ANSWERED;
        cluster.api.lateness = () -> 30 * SECOND;
        time.await("the sleep is sent", MINUTE, () -> app.writes > writes);
    }

    @Test
    void itsOwnRaiseThatLandsLateIsNotBlamedOnAnotherWriter() {
        FakeDeployment app = cluster.awake("target=1 max-scale=5 window=2s");
        cluster.repeat(MS, 2 * MS, () -> cluster.send(app, 5 * SECOND));
        time.await("it is raised", MINUTE, () -> app.replicas == 2);
        time.await("it is lowered", MINUTE, () -> app.replicas == 1);
        cluster.api.outcomes = () -> FakeApiServer.WriteOutcome.LATE;
        cluster.api.lateness = () -> 20 * SECOND;
        int writes = app.writes;
        cluster.repeat(MS, 2 * MS, () -> cluster.send(app, MINUTE));
        time.await("a raise is sent", MINUTE, () -> app.writes > writes);

        cluster.repeat(MS, 2 * MS, () -> cluster.send(app, MINUTE));
        time.await("the first raise lands", MINUTE, () -> app.replicas == 2);
        time.run(2 * SECOND);

        assertThat(app.writes).isGreaterThan(writes + 1);
        assertThat(app.noticesOf(RevisionNotice.Kind.OVERRULED)).isEmpty();
    }

    @Test
    void itBacksOffFromAnotherWriterAndKeepsServing() {
        FakeDeployment app = cluster.awake("sleep-after=5s");
        cluster.repeat(10 * SECOND, 20 * MINUTE, () -> app.overwrite(1));
        cluster.repeat(45 * SECOND, 20 * MINUTE, () -> cluster.send(app, MS));

        time.run(20 * MINUTE);

        assertThat(cluster.outcomes()).containsOnlyKeys(SimulatedRequest.Outcome.SERVED);
        assertThat(app.noticesOf(RevisionNotice.Kind.SLEEPING)).hasSizeBetween(3, 8);
        assertThat(app.noticesOf(RevisionNotice.Kind.OVERRULED))
                .allMatch(message -> message.startsWith("gitops raised the replicas to 1"))
                .satisfies(messages -> assertThat(String.join("\n", messages))
                        .containsSubsequence("for 1m", "for 2m", "for 4m", "for 8m"));
        time.await("it sleeps once the other has stopped", 20 * MINUTE, app.pods::isEmpty);
    }
}
