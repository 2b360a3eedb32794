package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.WorkloadTraits;
import io.wakeline.scaler.status.RevisionStatus;
import io.wakeline.simulation.FakeJobs.Behaviour;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a busy check keeps, and for how long. {@link RemovalChecker} sees to it that no job is lost. */
class BusyChecksTest {
    private static final String CHECKED = "busy-path=/busy sleep-after=5s window=2s progress-deadline=30s";

    private final SimulatedCluster cluster = new SimulatedCluster(1, 2);
    private final VirtualTime time = cluster.time;

    @Test
    void aBusyAppServesWithoutDelayAndSleepsWhenItsJobEnds() {
        FakeDeployment app = cluster.awake(CHECKED + " max-scale=3");
        FakePod pod = startJob(app, 100 * SECOND);
        cluster.onDrain =
                (scaler, which) -> assertThat(pod.jobs).as("drained while busy").isEmpty();

        time.run(36 * SECOND + 500 * MS);
        assertThat(cluster.status(app).state()).isEqualTo(RevisionStatus.State.AWAKE);
        assertThat(reason(app))
                .matches("idle for 5s; kept, because instance app-1 has been busy for 3[01]s \\(a job runs\\)");
        SimulatedRequest request = cluster.send(cluster.follower(), app, MS);
        cluster.awaitAnswers(SECOND);
        assertThat(request.grantedAt).isEqualTo(request.sentAt);

        time.await("the job ends", 2 * MINUTE, pod.jobs::isEmpty);
        time.await("it sleeps", 8 * SECOND, () -> app.replicas == 0);
        assertThat(app.podsStarted).isOne();
        int checks = app.jobs.checks;
        time.run(MINUTE);
        assertThat(app.jobs.checks).isEqualTo(checks).isLessThan(60);
    }

    /** A check takes 3 s. The job starts during the first, or during one that began before the request had ended. */
    @ParameterizedTest
    @ValueSource(ints = {20, 4000})
    void aJobThatStartsAfterAnIdleCheckBeganIsFoundByTheLastCheck(int requestMillis) {
        FakeDeployment app = atThree();
        app.jobs.answerTime = () -> 3 * SECOND;
        app.set("min-scale=1");
        time.await("all are asked", MINUTE, () -> app.jobs.checks == 3);
        app.jobs.jobTime = () -> MINUTE;
        cluster.repeat(MS, 3 * MS, () -> cluster.send(cluster.follower(), app, requestMillis * MS));

        time.run(50 * SECOND);

        assertThat(app.live()).hasSize(3).noneMatch(pod -> pod.jobs.isEmpty());
        time.await("it is scaled in", MINUTE, () -> app.replicas == 1);
    }

    @Test
    void idleInstancesGoAndTheBusyOneStays() {
        FakeDeployment app = atThree();
        FakePod busy = startJob(app, 2 * MINUTE);
        app.set("min-scale=0");

        time.run(MINUTE);

        assertThat(app.live()).containsExactly(busy);
        time.await("it sleeps", 2 * MINUTE, app.pods::isEmpty);
    }

    @ParameterizedTest
    @CsvSource({"FAILS, it answers 500", "HANGS, it hangs"})
    void unknownKeepsAnAppAndDelaysNoOther(Behaviour behaviour, String cause) {
        FakeDeployment app = cluster.awake(CHECKED);
        app.jobs.behaviour = () -> behaviour;
        time.run(2 * MINUTE);
        FakeDeployment other = cluster.deploy("other", CHECKED);
        cluster.send(other, MS);
        cluster.awaitAnswers(MINUTE);

        time.await("the other sleeps on time", 6500 * MS, () -> other.replicas == 0);

        assertThat(reason(app))
                .contains("instance app-1 has been unknown for 2m")
                .endsWith("(" + cause + ")");
        app.jobs.behaviour = () -> Behaviour.ANSWERS;
        time.await("it sleeps", 12 * SECOND, () -> app.replicas == 0);
    }

    @Test
    void aNewLeaderAsksAgain() {
        FakeDeployment app = cluster.awake(CHECKED);
        FakePod pod = startJob(app, 2 * MINUTE);
        time.run(20 * SECOND);

        new FaultInjector(cluster).crash(cluster.leader(), SECOND, false);
        time.run(MINUTE);

        assertThat(reason(app)).contains("app-1 has been busy");
        time.await("it sleeps", MINUTE, () -> app.replicas == 0);
        assertThat(pod.jobs).isEmpty();
    }

    @Test
    void aBusyAppKeepsWhatItNeeds() {
        FakeDeployment db = cluster.deploy("db", "sleep-after=1s window=1s");
        FakeDeployment app = cluster.awake(CHECKED + " needs=db");
        startJob(app, MINUTE);

        time.run(50 * SECOND);

        assertThat(reason(db)).isEqualTo("needed by app");
        time.await("both sleep", MINUTE, () -> db.replicas + app.replicas == 0);
        assertThat(db.podsStarted).isOne();
    }

    @Test
    void aReplacedRevisionFinishesItsJob() {
        FakeDeployment old = cluster.addRevision("v1", CHECKED);
        time.run(5 * SECOND);
        FakePod pod = startJob(old, MINUTE);
        cluster.addRevision("v2", CHECKED);

        time.run(40 * SECOND);

        assertThat(reason(old)).startsWith("no traffic: replaced by v2; kept, because instance v1-1 has been busy");
        time.await("it is gone", MINUTE, () -> old.replicas == 0);
        assertThat(pod.jobs).isEmpty();
    }

    @Test
    void anInstanceThatCrashedAndDoesNotComeBackReachesZero() {
        FakeDeployment app = cluster.awake(CHECKED);
        app.live().get(0).crash(MS, 60 * MINUTE);

        time.await("it sleeps", 33 * SECOND, () -> app.replicas == 0);
    }

    @Test
    void anInstanceThatListensAndNeverBecomesReadyReachesZero() {
        FakeDeployment app = cluster.deploy("app", CHECKED);
        app.probeTime = () -> 60 * MINUTE;
        app.jobs.behaviour = () -> Behaviour.FAILS;
        app.overwrite(1);

        time.await("it sleeps", 33 * SECOND, () -> app.replicas == 0);
        assertThat(app.jobs.checks).isPositive();
    }

    @Test
    void aJobThatBlocksBothTheReadinessProbeAndTheCheckIsKept() {
        FakeDeployment app = cluster.awake(CHECKED);
        FakePod pod = startJob(app, 3 * MINUTE);
        pod.failProbe(3 * MINUTE);
        app.jobs.behaviour = () -> pod.jobs.isEmpty() ? Behaviour.ANSWERS : Behaviour.HANGS;

        time.run(2 * MINUTE);

        assertThat(reason(app)).startsWith("failed: ").contains("app-1 has been unknown");
        time.await("it sleeps", 2 * MINUTE, () -> app.replicas == 0);
        assertThat(pod.jobs).isEmpty();
    }

    @Test
    void aNewLeaderKeepsSuchAJobToo() {
        FakeDeployment app = cluster.awake(CHECKED);
        FakePod pod = startJob(app, 10 * MINUTE);
        pod.failProbe(10 * MINUTE);
        app.jobs.behaviour = () -> Behaviour.HANGS;
        time.run(MINUTE);

        new FaultInjector(cluster).crash(cluster.leader(), SECOND, false);
        time.run(3 * MINUTE);

        assertThat(app.live()).containsExactly(pod);
    }

    @Test
    void anInstanceThatHasSaidBusyIsNoFailedStart() {
        FakeDeployment app = cluster.awake(CHECKED);
        FakePod pod = startJob(app, 10 * MINUTE);
        pod.failProbe(10 * MINUTE);
        pod.wasReady = false;
        new FaultInjector(cluster).crash(cluster.leader(), SECOND, false);
        time.run(3 * MINUTE);

        app.jobs.behaviour = () -> Behaviour.FAILS;
        time.run(MINUTE);

        assertThat(app.live()).containsExactly(pod);
    }

    @Test
    void theOwnerIsWarnedOnceOfACheckThatStaysUnknown() {
        FakeDeployment app = cluster.awake(CHECKED);
        app.jobs.behaviour = () -> Behaviour.FAILS;

        time.run(10 * MINUTE);

        assertThat(app.notices)
                .filteredOn(notice -> notice.toString().contains("it answers 500"))
                .hasSize(1);
    }

    @Test
    void kedasTriggerStaysActiveUntilTheJobEnds() {
        FakeDeployment app = cluster.awake(CHECKED);
        app.autoscaler = WorkloadTraits.Autoscaler.KEDA;
        app.publish(true);
        startJob(app, MINUTE);

        time.run(55 * SECOND);
        assertThat(cluster.status(app).demand().orElseThrow().active()).isTrue();
        assertThat(reason(app)).contains("app-1 has been busy");
        time.run(15 * SECOND);
        assertThat(cluster.status(app).demand().orElseThrow().active()).isFalse();
    }

    @Test
    void aSilentTcpSessionOutlastsSleepAfterAndTheTimeout() {
        FakeDeployment app = cluster.deploy("db", "protocol=tcp sleep-after=5s timeout=10s window=2s");

        SimulatedRequest session = cluster.openSession(app, 2 * MINUTE).orElseThrow();
        cluster.awaitAnswers(3 * MINUTE);

        assertThat(session.outcome).isEqualTo(SimulatedRequest.Outcome.LEFT);
        assertThat(List.of(app.podsStarted, app.replicas)).containsOnly(1);
        time.await("it sleeps", 8 * SECOND, () -> app.replicas == 0);
    }

    private FakeDeployment atThree() {
        FakeDeployment app = cluster.deploy("app", CHECKED + " min-scale=3 max-scale=3");
        time.await("three are ready", MINUTE, () -> app.ready() == 3);
        time.run(5 * SECOND);
        return app;
    }

    private FakePod startJob(FakeDeployment app, long span) {
        app.jobs.jobTime = () -> span;
        SimulatedRequest request = cluster.send(cluster.follower(), app, MS);
        cluster.awaitAnswers(MINUTE);
        app.jobs.jobTime = () -> 0;
        return Objects.requireNonNull(request.pod);
    }

    private String reason(FakeDeployment app) {
        return cluster.status(app).reason();
    }
}
