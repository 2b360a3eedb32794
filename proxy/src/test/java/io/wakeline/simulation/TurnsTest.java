package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.Pause;
import io.wakeline.scaler.status.RevisionStatus;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Apps that share an {@code exclusive} name. {@link TurnChecker} keeps watch throughout. */
class TurnsTest {
    private static final String UNLOADS = "pause-command=unload resume-command=load";

    private final SimulatedCluster cluster = new SimulatedCluster(1, 1);
    private final VirtualTime time = cluster.time;

    private FakeDeployment awake(String name, String settings) {
        FakeDeployment app = cluster.turns.deploy(name, settings);
        cluster.send(app, MS);
        cluster.awaitAnswers(MINUTE);
        return app;
    }

    @Test
    void theCurrentAppFinishesWhatItHasAndStatusSaysWhoWaitsForWhom() {
        FakeDeployment chat = awake("chat", "timeout=5m");
        FakeDeployment paint = cluster.turns.deploy("paint", "timeout=5m");
        FakeDeployment speak = cluster.turns.deploy("speak", "timeout=5m");
        SimulatedRequest stream = cluster.send(chat, 30 * SECOND).orElseThrow();
        SimulatedRequest first = cluster.send(paint, MS).orElseThrow();
        time.run(SECOND);
        SimulatedRequest second = cluster.send(speak, MS).orElseThrow();
        time.run(5 * SECOND);
        SimulatedRequest late = cluster.send(chat, MS).orElseThrow();
        time.run(SECOND);

        assertThat(cluster.status(chat).reason())
                .isEqualTo("making way for sim/paint, which waits for gpu; waiting for 1 request to end");
        assertThat(cluster.status(paint).reason()).isEqualTo("waiting for gpu, which sim/chat has");
        assertThat(cluster.status(speak).reason()).isEqualTo("waiting for gpu, which sim/chat has; after sim/paint");
        assertThat(cluster.status(speak).state()).isEqualTo(RevisionStatus.State.WAKING);

        cluster.awaitAnswers(MINUTE);
        assertThat(List.of(stream, first, second, late))
                .isSortedAccordingTo(Comparator.comparingLong(request -> request.endedAt))
                .allMatch(request -> request.outcome == SimulatedRequest.Outcome.SERVED);
    }

    @Test
    void steadyLoadOnBothIsServedInBatches() {
        List<FakeDeployment> apps =
                List.of(cluster.turns.deploy("chat", "timeout=5m"), cluster.turns.deploy("paint", "timeout=5m"));
        for (FakeDeployment app : apps) {
            app.startTime = () -> 5 * SECOND;
            cluster.repeat(100 * MS, 2 * MINUTE, () -> cluster.send(app, 50 * MS));
        }
        time.run(2 * MINUTE);
        cluster.awaitAnswers(MINUTE);

        assertThat(cluster.outcomes()).isEqualTo(Map.of(SimulatedRequest.Outcome.SERVED, 2400L));
        // A turn is a start of 5 s, and as long again.
        assertThat(cluster.turns.turnsChecked).isBetween(11, 14);
        assertThat(cluster.requests).allMatch(request -> request.grantedAt - request.sentAt < 20 * SECOND);
    }

    @Test
    void aBacklogBehindMaxConcurrencyIsServedInOneTurnButNewRequestsDoNotProlongIt() {
        FakeDeployment chat = cluster.turns.deploy("chat", "max-concurrency=1 timeout=10m");
        FakeDeployment paint = cluster.turns.deploy("paint", "timeout=10m");
        List<SimulatedRequest> backlog = IntStream.range(0, 20)
                .mapToObj(i -> cluster.send(chat, SECOND).orElseThrow())
                .toList();
        time.run(2 * SECOND);
        SimulatedRequest other = cluster.send(paint, MS).orElseThrow();
        time.run(SECOND);
        cluster.repeat(500 * MS, MINUTE, () -> cluster.send(chat, SECOND));
        time.await("the other is served", 30 * SECOND, () -> other.outcome != null);

        assertThat(backlog).allMatch(request -> request.outcome == SimulatedRequest.Outcome.SERVED);
    }

    @Test
    void aPauseCommandEndsTheTurnAndAFrozenAppIsStopped() {
        FakeDeployment chat = awake("chat", UNLOADS);
        FakeDeployment paint = awake("paint", "pause-after=2s");
        time.run(5 * SECOND);
        assertThat(List.of(chat.pause, paint.pause)).containsExactly(Pause.BY_COMMAND, Pause.FROZEN);

        cluster.send(chat, MS);
        cluster.awaitAnswers(SECOND);
        assertThat(cluster.status(paint).state()).isEqualTo(RevisionStatus.State.ASLEEP);
    }

    @Test
    void minScaleTakesTheTurnFromNobodyAndGivesItUp() {
        FakeDeployment usual = cluster.turns.deploy("usual", "min-scale=1");
        time.await("it is up", MINUTE, () -> usual.ready() == 1);
        FakeDeployment paint = awake("paint", "sleep-after=20s");
        time.run(15 * SECOND);
        assertThat(List.of(usual.replicas, paint.replicas)).containsExactly(0, 1);
        time.await("it is up again", 15 * SECOND, () -> usual.ready() == 1);
    }

    @Test
    void aNeededAppKeepsItsTurnAndStatusSaysSo() {
        cluster.turns.deploy("chat", "sleep-after=1s");
        FakeDeployment web = cluster.deploy("web", "needs=chat sleep-after=20s");
        cluster.send(web, MS);
        cluster.awaitAnswers(MINUTE);
        FakeDeployment paint = cluster.turns.deploy("paint", "timeout=5m");
        SimulatedRequest request = cluster.send(paint, MS).orElseThrow();
        time.run(10 * SECOND);
        assertThat(cluster.status(paint).reason())
                .isEqualTo("waiting for gpu, which sim/chat has and keeps while web needs it");

        cluster.awaitAnswers(MINUTE);
        assertThat(request.outcome).isEqualTo(SimulatedRequest.Outcome.SERVED);
    }

    @Test
    void oneThatOnlyAPausedAppNeedsGivesWay() {
        cluster.turns.deploy("chat", "timeout=5m");
        FakeDeployment web = cluster.awake("needs=chat pause-after=1s sleep-after=never");
        FakeDeployment paint = cluster.turns.deploy("paint", "timeout=5m");
        for (FakeDeployment app : List.of(paint, web)) {
            cluster.send(app, MS);
            cluster.awaitAnswers(10 * SECOND);
        }
        assertThat(cluster.outcomes()).containsOnlyKeys(SimulatedRequest.Outcome.SERVED);
    }

    @Test
    void aDrainIsCalledOffWhenNobodyWaitsAnyMore() {
        FakeDeployment chat = awake("chat", "timeout=5m");
        FakeDeployment paint = cluster.turns.deploy("paint", "timeout=5m");
        cluster.send(chat, MINUTE);
        cluster.send(paint, MS).orElseThrow().leaveAfter(5 * SECOND);
        time.run(3 * SECOND);
        SimulatedRequest held = cluster.send(chat, MS).orElseThrow();
        time.await("it is served", 5 * SECOND, () -> held.outcome != null);

        assertThat(List.of(chat.podsStarted, paint.podsStarted)).containsExactly(1, 0);
    }
}
