package io.wakeline.simulation;

import static io.wakeline.simulation.Timeline.MINUTE;
import static io.wakeline.simulation.Timeline.MS;
import static io.wakeline.simulation.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.RevisionNotice;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scale-in and sleep, and what can race them. */
class LoweringTest {
    private final World world = new World(1, 2);
    private final Timeline time = world.time;
    private final Faults faults = new Faults(world);

    /** The decision to sleep comes at the same moment in each of these worlds, so a first one can find it. */
    @ParameterizedTest
    @ValueSource(ints = {-50, -1, 0, 1, 2, 3, 5, 10, 15, 20, 30, 50, 100, 500})
    void aRequestThatRacesASleepIsServedInAtMostOneColdStart(int millisAfterTheDecision) {
        Deployment rehearsal = world.awake("sleep-after=5s");
        List<Deployment> drained = new ArrayList<>();
        world.onDrain = (scaler, app) -> drained.add(app);
        time.await("it decides to sleep", MINUTE, () -> drained.contains(rehearsal));

        World race = new World(1, 2);
        Deployment app = race.awake("sleep-after=5s");
        app.startTime = () -> 6 * SECOND;
        race.time.run(time.now() + millisAfterTheDecision * MS - race.time.now());
        Request request = race.send(race.follower(), app, MS);
        race.awaitAnswers(6500 * MS);

        assertThat(request.outcome).isEqualTo(Request.Outcome.SERVED);
        assertThat(app.podsStarted).isBetween(1, millisAfterTheDecision < 0 ? 1 : 2);
    }

    @Test
    void scaleInTakesAnIdleInstanceAndLeavesTheLongRequest() {
        Deployment app = world.awake("target=1 max-scale=2 window=5s");
        Request download = world.send(world.follower(), app, 5 * MINUTE);
        world.repeat(100 * MS, 10 * SECOND, () -> world.send(app, 100 * MS));
        time.await("two are ready", MINUTE, () -> app.ready() == 2);

        time.await("one is left", MINUTE, () -> app.pods.size() == 1);

        assertThat(app.pods).containsExactly(download.pod);
        assertThat(download.outcome).isNull();
    }

    @Test
    void nineTerminatingAndOneReadyWithLoadForFiveMakeFive() {
        Deployment app = world.awake("target=2 max-scale=20 window=5s");
        app.stopTime = () -> 10 * MINUTE;
        app.overwrite(10);
        time.await(
                "nine are terminating",
                MINUTE,
                () -> app.pods.size() == 10 && app.live().size() == 1);
        app.peak = 0;

        for (int i = 0; i < 10; i++) {
            world.send(app, 5 * MINUTE);
        }
        time.run(MINUTE);

        assertThat(app.replicas).isEqualTo(5).isEqualTo(app.peak);
        assertThat(app.pods).hasSize(14);
    }

    @Test
    void requestsMoveToTheOtherInstanceWhenOneStopsListeningBeforeThePlatformSaysSo() {
        Deployment app = world.awake("min-scale=2 max-scale=2");
        time.await("two are ready", MINUTE, () -> app.ready() == 2);
        time.run(SECOND);
        int before = app.pods.get(1).served;

        app.pods.get(0).crash(2 * SECOND, MINUTE);
        world.repeat(10 * MS, 4 * SECOND, () -> world.send(app, 20 * MS));
        time.run(5 * SECOND);

        assertThat(app.pods.get(1).served - before).isEqualTo(400);
        assertThat(world.outcomes()).containsOnlyKeys(Request.Outcome.SERVED);
    }

    @Test
    void anUnansweredSleepIsFencedBeforeItsInstanceServesAgain() {
        Deployment app = world.awake("sleep-after=5s");
        sendASleepThatLandsLate(app);

        Request request = world.send(world.follower(), app, MINUTE);
        world.awaitAnswers(2 * MINUTE);

        assertThat(request.outcome).isEqualTo(Request.Outcome.SERVED);
        assertThat(app.podsStarted).isOne();
    }

    @Test
    void aNewInterceptorLearnsOfADeadLeadersWriteFromOneThatRemembers() {
        Deployment app = world.awake("sleep-after=5s");
        sendASleepThatLandsLate(app);
        faults.crash(world.leader(), 20 * SECOND, false);
        world.api.fates = () -> Api.Fate.REFUSED;
        time.await("its replacement serves", 25 * SECOND, () -> world.serving().size() == 2);

        Request request = world.send(world.follower(), app, MINUTE);
        time.await("the write lands", MINUTE, () -> app.replicas == 0);
        assertThat(request.pod).isNull();

        world.api.fates = () -> Api.Fate.ANSWERED;
        world.awaitAnswers(2 * MINUTE);
        assertThat(request.outcome).isEqualTo(Request.Outcome.SERVED);
    }

    /** The limit that docs/architecture.md describes. Should this fail because it is mended, drop the excuse too. */
    @Test
    void aNewInterceptorCannotKnowOfAWriteThatNobodyRemembers() {
        Deployment app = world.awake("sleep-after=5s");
        sendASleepThatLandsLate(app);
        app.controllerLag = () -> MS; // So that the pod goes before a wake can undo the write.
        List.copyOf(world.nodes).forEach(node -> faults.crash(node, SECOND, true));
        time.await("one serves", 10 * SECOND, () -> !world.serving().isEmpty());

        Request request = world.send(app, MINUTE).orElseThrow();
        world.awaitAnswers(2 * MINUTE);

        assertThat(request.outcome).isEqualTo(Request.Outcome.DROPPED);
        assertThat(world.promises.excused).containsOnlyKeys("an interceptor that could not know");
    }

    private void sendASleepThatLandsLate(Deployment app) {
        int writes = app.writes;
        world.api.fates = () -> app.writes == writes ? Api.Fate.LATE : Api.Fate.ANSWERED;
        world.api.lateness = () -> 30 * SECOND;
        time.await("the sleep is sent", MINUTE, () -> app.writes > writes);
    }

    @Test
    void itBacksOffFromAnotherWriterAndKeepsServing() {
        Deployment app = world.awake("sleep-after=5s");
        world.repeat(10 * SECOND, 20 * MINUTE, () -> app.overwrite(1));
        world.repeat(45 * SECOND, 20 * MINUTE, () -> world.send(app, MS));

        time.run(20 * MINUTE);

        assertThat(world.outcomes()).containsOnlyKeys(Request.Outcome.SERVED);
        assertThat(app.told(RevisionNotice.Kind.SLEEPING)).hasSizeBetween(3, 8);
        assertThat(app.told(RevisionNotice.Kind.OVERRULED))
                .allMatch(message -> message.startsWith("gitops raised the replicas to 1"))
                .satisfies(messages -> assertThat(String.join("\n", messages))
                        .containsSubsequence("for 1m", "for 2m", "for 4m", "for 8m"));
        time.await("it sleeps once the other has stopped", 20 * MINUTE, app.pods::isEmpty);
    }
}
