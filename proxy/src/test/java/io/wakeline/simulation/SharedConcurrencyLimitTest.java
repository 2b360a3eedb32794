package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.settings.Keys;
import io.wakeline.slots.LenderCandidate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code max-concurrency} counts the requests of all interceptors. */
class SharedConcurrencyLimitTest {
    private static final String ONE_SLOT = "max-concurrency=1 min-scale=1 max-scale=1";
    private static final String FOUR_SLOTS = "max-concurrency=4 min-scale=1 max-scale=1";

    private SimulatedCluster cluster = new SimulatedCluster(1, 3);

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void twoLongCallsThroughOneOfTwoInterceptorsRunAtOnceOnTwoInstancesWithACapOfOne(int through) {
        cluster = new SimulatedCluster(1, 2);
        FakeDeployment app = ready("max-concurrency=1 min-scale=2 max-scale=2");
        SimulatedRequest first = cluster.send(cluster.nodes.get(through), app, MINUTE);
        SimulatedRequest second = cluster.send(cluster.nodes.get(through), app, MINUTE);
        cluster.time.run(10 * MS);
        SimulatedRequest third = cluster.send(cluster.nodes.get(1 - through), app, MS);

        cluster.awaitAnswers(2 * MINUTE);

        assertThat(List.of(first, second)).allMatch(call -> call.grantedAt - call.sentAt < 10 * MS);
        assertThat(first.pod).isNotSameAs(second.pod);
        assertThat(third.grantedAt - first.endedAt).isBetween(0L, 20 * MS);
    }

    @Test
    void requestsAreServedInOrderOfArrivalWhicheverInterceptorHoldsThem() {
        FakeDeployment app = ready(ONE_SLOT);
        List<SimulatedRequest> sent = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            // Most come through the lender, which hears of a free slot first.
            sent.add(cluster.send(i % 5 == 0 ? cluster.time.oneOf(borrowers(app)) : lender(app), app, 100 * MS));
            cluster.time.run(5 * MS);
        }

        cluster.awaitAnswers(12 * SECOND);

        assertThat(sent).isSortedAccordingTo(Comparator.comparingLong(request -> request.grantedAt));
        assertThat(cluster.limits.worst).isOne();
    }

    @Test
    void aBurstThatFitsIsNotRefusedForWaitingOnItsLender() {
        FakeDeployment app = ready(FOUR_SLOTS + " max-held=1");
        List<SimulatedRequest> burst = Stream.generate(
                        () -> cluster.send(borrowers(app).get(0), app, SECOND))
                .limit(6)
                .toList();

        cluster.awaitAnswers(MINUTE);

        assertThat(burst)
                .filteredOn(request -> request.outcome != SimulatedRequest.Outcome.SERVED)
                .containsExactly(burst.get(5));
    }

    @Test
    void theSlotOfADeadBorrowerComesBack() {
        FakeDeployment app = ready(ONE_SLOT);
        SimulatedInterceptor victim = borrowers(app).get(0);
        cluster.send(victim, app, MINUTE);
        cluster.time.run(SECOND);
        SimulatedRequest next = cluster.send(lender(app), app, MS);

        victim.die();

        cluster.awaitAnswers(2100 * MS);
        assertThat(next.outcome).isEqualTo(SimulatedRequest.Outcome.SERVED);
    }

    @Test
    void whileTheLenderIsSilentEachAppliesTheCapAloneAndAfterwardsItIsExactAgain() {
        FakeDeployment app = ready(FOUR_SLOTS);
        saturate(app, MINUTE);
        cluster.time.run(5 * SECOND);
        assertThat(cluster.limits.worst).isOne();

        new FaultInjector(cluster).silence(lender(app), 10 * SECOND, true);
        cluster.nodes.forEach(node -> IntStream.range(0, 10).forEach(i -> cluster.send(node, app, SECOND)));
        cluster.time.run(11 * SECOND);
        assertThat(cluster.limits.worst).isEqualTo(3);

        cluster.limits.worst = 0;
        cluster.time.run(20 * SECOND);
        assertThat(cluster.limits.worst).isOne();
    }

    @Test
    void aRollingRestartKeepsTheCapIfAllHearOfEachChangeInTime() {
        assertThat(worstInRollingRestarts(350 * MS)).isOne();
    }

    @Test
    void withSlowerWatchesTwoLendersCanOverlap() {
        assertThat(worstInRollingRestarts(3 * SECOND)).isGreaterThan(1).isLessThanOrEqualTo(3);
    }

    private double worstInRollingRestarts(long lag) {
        double worst = 0;
        for (int seed = 1; seed <= 5; seed++) {
            cluster = new SimulatedCluster(seed, 3);
            FakeDeployment app = ready(FOUR_SLOTS);
            cluster.watchLag = () -> cluster.time.between(MS, lag);
            saturate(app, 30 * SECOND);
            for (SimulatedInterceptor old : List.copyOf(cluster.nodes)) {
                SimulatedInterceptor fresh = cluster.addInterceptor();
                cluster.time.await("it serves", MINUTE, () -> fresh.serving);
                old.stop(true, () -> cluster.removeInterceptorPod(old.name));
                cluster.time.run(5 * SECOND);
            }
            cluster.time.run(30 * SECOND);
            assertThat(cluster.outcomes()).containsOnlyKeys(SimulatedRequest.Outcome.SERVED);
            worst = Math.max(worst, cluster.limits.worst);
        }
        System.out.println("Worst multiple of the cap with watches up to " + lag / MS + " ms late: " + worst);
        return worst;
    }

    @Test
    void anUncappedRevisionAndAnIdleOneMakeNoCall() {
        ready(ONE_SLOT);
        FakeDeployment uncapped = cluster.deploy("uncapped", "target=100");
        cluster.repeat(10 * MS, 5 * SECOND, () -> cluster.send(uncapped, 50 * MS));

        cluster.time.run(10 * SECOND);

        assertThat(cluster.outcomes()).containsOnlyKeys(SimulatedRequest.Outcome.SERVED);
        assertThat(cluster.network.lendCalls).isZero();
    }

    @Test
    void anInterceptorThatIsAloneMakesNoCall() {
        cluster = new SimulatedCluster(1, 1);
        saturate(ready(FOUR_SLOTS), 5 * SECOND);

        cluster.time.run(10 * SECOND);

        assertThat(cluster.limits.worst).isOne();
        assertThat(cluster.network.lendCalls).isZero();
    }

    private FakeDeployment ready(String settings) {
        FakeDeployment app = cluster.deploy("app", settings);
        cluster.time.await("it is ready", MINUTE, () -> app.ready() == app.settings.get(Keys.MIN_SCALE));
        cluster.time.run(5 * SECOND);
        return app;
    }

    /** A little more than four slots can take. */
    private void saturate(FakeDeployment app, long span) {
        cluster.repeat(100 * MS, span, () -> cluster.send(app, 450 * MS));
        IntStream.range(0, 30).forEach(i -> cluster.send(app, 200 * MS));
    }

    private SimulatedInterceptor lender(FakeDeployment app) {
        List<LenderCandidate> all = cluster.nodes.stream()
                .map(node -> new LenderCandidate(node.name, "", true, node.interceptor))
                .toList();
        String name = LenderCandidate.lenderOf(app.id, all).name();
        return cluster.nodes.stream()
                .filter(node -> node.name.equals(name))
                .findFirst()
                .orElseThrow();
    }

    private List<SimulatedInterceptor> borrowers(FakeDeployment app) {
        return cluster.nodes.stream().filter(node -> node != lender(app)).toList();
    }
}
