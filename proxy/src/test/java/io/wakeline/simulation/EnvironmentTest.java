package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.RevisionNotice;
import io.wakeline.scaler.status.RevisionStatus;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

/** A frontend of two pods, an API, a database and a worker, in one environment. */
class EnvironmentTest {
    private static final String SETTINGS = "sleep-after=10s window=2s timeout=90s progress-deadline=30s";

    private final SimulatedCluster cluster = new SimulatedCluster(1, 2);
    private final VirtualTime time = cluster.time;
    private final FakeEnvironment environment = cluster.environment;
    private final FakeDeployment web = cluster.deployMember("web", 2, SETTINGS);
    private final FakeDeployment api = cluster.deployMember("api", 1, SETTINGS);
    private final FakeDeployment db = cluster.deployMember("db", 1, SETTINGS);
    private final FakeDeployment worker = cluster.deployMember("worker", 3, SETTINGS);

    private SimulatedRequest serve() {
        SimulatedRequest request = cluster.send(web, MS).orElseThrow();
        cluster.awaitAnswers(2 * MINUTE);
        assertThat(request.outcome).isEqualTo(SimulatedRequest.Outcome.SERVED);
        return request;
    }

    private RevisionStatus status() {
        return cluster.overview().revisions().stream()
                .filter(one -> !one.members().isEmpty())
                .findFirst()
                .orElseThrow();
    }

    private List<Integer> sizes() {
        return environment.members.stream().map(member -> member.replicas).toList();
    }

    private void awaitSleep() {
        time.await("all sleep", 30 * SECOND, environment::asleep);
    }

    private List<String> notices() {
        return environment.notices.stream().map(RevisionNotice::message).toList();
    }

    @Test
    void oneRequestWakesAllAtOnceToTheirSizesWithNoScaler() {
        SimulatedInterceptor follower = cluster.follower();
        cluster.leader().die();
        db.startTime = () -> 3 * SECOND;

        SimulatedRequest request = cluster.send(follower, web, MS);
        time.run(50 * MS);
        assertThat(sizes()).containsExactly(2, 1, 1, 3);

        cluster.awaitAnswers(5 * SECOND);
        assertThat(request.grantedAt - request.sentAt).isBetween(3 * SECOND, 3100 * MS);
        assertThat(cluster.lease.holder()).isEmpty();
    }

    @Test
    void statusAndNoticesTellOfItAsOneThing() {
        db.startTime = () -> 15 * SECOND;
        time.run(3 * SECOND);
        assertThat(cluster.overview().revisions()).hasSize(1);
        assertThat(status().state()).isEqualTo(RevisionStatus.State.ASLEEP);

        cluster.send(web, MS);
        time.run(5 * SECOND);
        assertThat(status().state()).isEqualTo(RevisionStatus.State.WAKING);
        assertThat(status().reason()).isEqualTo("waiting for db; 1 held");
        assertThat(status().members())
                .map(one -> one.id().name() + " " + one.state())
                .containsExactly("api AWAKE", "db WAKING", "web AWAKE", "worker AWAKE");

        cluster.awaitAnswers(MINUTE);
        awaitSleep();
        environment.runJob(SECOND);
        time.run(SECOND);
        assertThat(notices().subList(1, 3)).containsExactly("still waiting for db", "going to sleep: idle for 10s");
        assertThat(notices().get(3)).matches("waking, after \\S+ asleep: the Job backup is running");
    }

    @Test
    void membersCallsNeitherKeepItAwakeNorWakeIt() {
        serve();
        cluster.repeat(100 * MS, MINUTE, () -> new MemberCall(cluster.follower(), worker, web, true, MINUTE));

        awaitSleep();
        time.run(MINUTE);

        assertThat(web.podsStarted).isEqualTo(2);
    }

    @Test
    void aMembersCallToAnEntryWaitsOnlyForItsTarget() {
        worker.startTime = () -> 20 * SECOND;
        SimulatedRequest outside = cluster.send(cluster.follower(), web, MS);
        time.run(500 * MS);
        MemberCall call = new MemberCall(cluster.follower(), worker, web, true, MINUTE);

        time.run(SECOND);

        assertThat(call.granted).isTrue();
        assertThat(outside.pod).isNull();
    }

    @Test
    void aJobWakesItAndItsIdleTimeStartsWhenThatEnds() {
        environment.runJob(MINUTE);
        time.run(MINUTE + 9 * SECOND);
        assertThat(sizes()).containsExactly(2, 1, 1, 3);

        awaitSleep();
    }

    @Test
    void anOpenConnectionToOneMemberKeepsAll() {
        db.entry = false;
        cluster.openSession(db, 5 * MINUTE);
        time.run(5 * MINUTE);
        assertThat(worker.podsStarted).isEqualTo(3);
        assertThat(sizes()).containsExactly(2, 1, 1, 3);

        awaitSleep();
    }

    @Test
    void aDeployToOneMemberWakesAllAndLetsThemSleepAgain() {
        api.repair(true);
        time.run(2 * SECOND);
        assertThat(sizes()).containsExactly(2, 1, 1, 3);
        awaitSleep();

        api.overwrite(4);
        time.run(2 * SECOND);
        assertThat(sizes()).containsExactly(2, 4, 1, 3);
        awaitSleep();
        serve();
        assertThat(sizes()).containsExactly(2, 4, 1, 3);
    }

    @Test
    void aMemberThatCrashesHoldsNobodyUp() {
        worker.breakStarts(Optional.of("container app keeps crashing"));

        SimulatedRequest request = serve();

        assertThat(request.grantedAt - request.sentAt).isLessThan(2 * SECOND);
        assertThat(status().state()).isEqualTo(RevisionStatus.State.AWAKE);
        assertThat(status().reason()).endsWith("; worker failed: container app keeps crashing");
        assertThat(notices()).contains("worker failed: container app keeps crashing");
        awaitSleep();
    }

    @Test
    void oneThatNeverBecomesReadyIsWaitedForOnce() {
        worker.breakStarts(Optional.empty());
        SimulatedInterceptor node = cluster.follower();

        SimulatedRequest first = cluster.send(node, web, MS);
        cluster.awaitAnswers(MINUTE);
        time.run(2 * SECOND);
        assertThat(first.grantedAt - first.sentAt).isBetween(30 * SECOND, 31 * SECOND);
        assertThat(status().reason())
                .contains("worker failed: no instance was ready within the progress-deadline of 30s");
        assertThat(worker.replicas).isEqualTo(3);

        awaitSleep();
        SimulatedRequest second = cluster.send(node, web, MS);
        cluster.awaitAnswers(2 * SECOND);
        assertThat(second.outcome).isEqualTo(SimulatedRequest.Outcome.SERVED);
        assertThat(worker.replicas).isEqualTo(3);
    }

    @Test
    void oneThatFailsWhileAwakeHoldsNobodyUp() {
        serve();
        new FaultInjector(cluster).failProbe(db, MINUTE);
        time.run(SECOND);

        SimulatedRequest request = serve();

        assertThat(request.grantedAt).isEqualTo(request.sentAt);
    }

    @Test
    void oneThatItsOwnerKeepsAtZeroIsNeitherWokenNorWaitedFor() {
        FakeDeployment spare = cluster.deployMember("spare", 0, SETTINGS);

        serve();
        time.run(5 * SECOND);

        assertThat(spare.podsStarted).isZero();
    }

    @Test
    void oneThatIsSetToZeroByHandIsNotRaisedAgainUnderTraffic() {
        serve();
        cluster.repeat(100 * MS, 20 * SECOND, () -> cluster.send(web, MS));

        worker.overwrite(0);
        time.run(SECOND);
        worker.parked = true;
        worker.publish(false);
        time.run(20 * SECOND);

        assertThat(sizes()).containsExactly(2, 1, 1, 0);
        assertThat(worker.podsStarted).isEqualTo(3);
    }

    @Test
    void needsOrderBothTheStartAndTheSleep() {
        api.set("needs=db");
        time.run(SECOND);
        time.afterEachStep(
                () -> time.require(api.pods.isEmpty() || db.ready() > 0, () -> "the API runs without its database"));

        cluster.send(web, MS);
        time.run(100 * MS);
        assertThat(sizes()).containsExactly(2, 0, 1, 3);

        cluster.awaitAnswers(MINUTE);
        awaitSleep();
        time.run(MINUTE);
        assertThat(db.podsStarted).isEqualTo(1);
    }

    @Test
    void anAppOfItsOwnThatNeedsAMemberKeepsAllAwake() {
        api.set("needs=db");
        FakeDeployment reports = cluster.deploy("reports", "needs=db sleep-after=2m window=2s");

        cluster.send(reports, MS);
        time.run(2 * MINUTE);

        assertThat(sizes()).containsExactly(2, 1, 1, 3);
        assertThat(status().reason()).isEqualTo("db is needed by reports");
        awaitSleep();
    }

    @Test
    void timeWithoutTheSelectorsKeyIsNotIdleTime() {
        serve();
        environment.removeKey(MINUTE);
        time.run(30 * SECOND);
        assertThat(status().reason()).isEqualTo("kept awake, because the Service web is not taken over yet");

        time.run(39 * SECOND);
        assertThat(sizes()).containsExactly(2, 1, 1, 3);
        awaitSleep();

        environment.removeKey(MINUTE);
        time.run(MINUTE);
        assertThat(web.podsStarted).as("asleep, nothing can go unseen").isEqualTo(2);
    }

    @Test
    void noneSleepsUntilEveryServiceLeadsToWakeline() {
        environment.coverable = false;
        serve();
        time.run(MINUTE);
        assertThat(sizes()).containsExactly(2, 1, 1, 3);
        assertThat(status().reason()).isEqualTo("idle for 10s; waiting for the Service api to lead to Wakeline");

        environment.coverable = true;
        awaitSleep();
    }

    @Test
    void aBusyMemberKeepsAll() {
        web.set("busy-path=/busy");
        web.jobs.jobTime = () -> MINUTE;
        serve();

        time.run(55 * SECOND);
        assertThat(sizes()).containsExactly(2, 1, 1, 3);
        assertThat(db.podsStarted).isEqualTo(1);
        assertThat(status().reason()).contains("has been busy for");

        awaitSleep();
    }

    @Test
    void requestsThatRaceEachSleepFindEveryMemberReady() {
        long until = time.now() + 15 * MINUTE;
        BiConsumer<SimulatedInterceptor, FakeDeployment> race = (scaler, member) -> {
            if (time.now() < until && member == db) {
                time.after(
                        time.between(0, time.oneOf(List.of(MS, 20 * MS, 500 * MS))), () -> cluster.send(web, SECOND));
            }
        };
        cluster.onDrain = race;
        cluster.onLowering = race;
        serve();

        time.run(16 * MINUTE);

        assertThat(cluster.outcomes()).containsOnlyKeys(SimulatedRequest.Outcome.SERVED);
        assertThat(environment.grantsChecked).isGreaterThan(30);
        assertThat(db.podsStarted).isGreaterThan(10);
        assertThat(environment.asleep()).isTrue();
    }

    @Test
    void aDeployThatWaitsForABrokenNeedLetsAllSleep() {
        api.set("needs=db");
        db.breakStarts(Optional.of("container app keeps crashing"));
        time.run(SECOND);

        api.repair(true);
        time.run(2 * SECOND);
        assertThat(worker.replicas).isEqualTo(3);

        time.await("all sleep", 2 * MINUTE, environment::asleep);
        time.run(MINUTE);
        assertThat(worker.podsStarted).isEqualTo(3);
    }

    @Test
    void aMemberThatNeedsAnotherByWayOfAnAppKeepsNothingAwake() {
        FakeDeployment model = cluster.deploy("model", "needs=db sleep-after=10s window=2s");
        web.set("needs=model");
        time.run(SECOND);
        serve();

        time.await("all sleep", 2 * MINUTE, () -> environment.asleep() && model.replicas == 0);
        time.run(MINUTE);
        assertThat(worker.podsStarted).isEqualTo(3);
    }

    @Test
    void aNeedThatItsOwnerKeepsAtZeroIsAFailure() {
        cluster.deployMember("spare", 0, SETTINGS);
        api.set("needs=spare");
        api.broken = true;
        time.run(SECOND);

        SimulatedRequest request = serve();

        assertThat(request.grantedAt - request.sentAt).isLessThan(5 * SECOND);
        assertThat(status().reason()).contains("needs spare, which cannot start: its owner keeps it at zero");
        awaitSleep();
    }

    @Test
    void aSlowSleepIsNotTakenForASlowStart() {
        api.set("needs=db");
        worker.set("progress-deadline=8s");
        api.stopTime = () -> 20 * SECOND;
        serve();
        time.await("all sleep", 2 * MINUTE, environment::asleep);
        worker.startTime = () -> 6 * SECOND;

        SimulatedRequest request = serve();

        assertThat(request.grantedAt - request.sentAt).isGreaterThanOrEqualTo(6 * SECOND);
    }

    @Test
    void aCallThatAStoppingMemberLeavesBehindEndsWithItsPod() {
        worker.stopTime = () -> 10 * SECOND;
        serve();
        time.await("the database stops", MINUTE, db.pods::isEmpty);
        MemberCall call = new MemberCall(cluster.follower(), worker, db, false, 5 * MINUTE);
        time.run(5 * SECOND);
        assertThat(call.dropped).isFalse();

        time.run(6 * SECOND);

        assertThat(call.dropped).isTrue();
        assertThat(db.podsStarted).isEqualTo(1);
    }

    @Test
    void oneThatCrashedInItsLastRunIsNotWaitedForAgain() {
        worker.breakStarts(Optional.of("container app keeps crashing"));
        serve();
        awaitSleep();
        // Kubernetes takes a while to show that a new pod crashes too.
        worker.breakStarts(Optional.empty());

        SimulatedRequest request = serve();

        assertThat(request.grantedAt - request.sentAt).isLessThan(2 * SECOND);
    }

    @Test
    void aFailedMemberSaysWhyAlsoWhileASleepIsDue() {
        environment.coverable = false;
        worker.breakStarts(Optional.of("container app keeps crashing"));
        serve();

        time.run(MINUTE);

        assertThat(status().members())
                .last()
                .extracting(RevisionStatus::reason)
                .asString()
                .contains("keeps crashing", "kept with its environment");
    }
}
