package io.wakeline.simulation;

import static io.wakeline.simulation.Timeline.MINUTE;
import static io.wakeline.simulation.Timeline.MS;
import static io.wakeline.simulation.Timeline.SECOND;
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
class SharedCapTest {
    private static final String ONE_SLOT = "max-concurrency=1 min-scale=1 max-scale=1";
    private static final String FOUR_SLOTS = "max-concurrency=4 min-scale=1 max-scale=1";

    private World world = new World(1, 3);

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void twoLongCallsThroughOneOfTwoInterceptorsRunAtOnceOnTwoInstancesWithACapOfOne(int through) {
        world = new World(1, 2);
        Deployment app = ready("max-concurrency=1 min-scale=2 max-scale=2");
        Request first = world.send(world.nodes.get(through), app, MINUTE);
        Request second = world.send(world.nodes.get(through), app, MINUTE);
        world.time.run(10 * MS);
        Request third = world.send(world.nodes.get(1 - through), app, MS);

        world.awaitAnswers(2 * MINUTE);

        assertThat(List.of(first, second)).allMatch(call -> call.grantedAt - call.sentAt < 10 * MS);
        assertThat(first.pod).isNotSameAs(second.pod);
        assertThat(third.grantedAt - first.endedAt).isBetween(0L, 20 * MS);
    }

    @Test
    void requestsAreServedInOrderOfArrivalWhicheverInterceptorHoldsThem() {
        Deployment app = ready(ONE_SLOT);
        List<Request> sent = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            // Most come through the lender, which hears of a free slot first.
            sent.add(world.send(i % 5 == 0 ? world.time.oneOf(borrowers(app)) : lender(app), app, 100 * MS));
            world.time.run(5 * MS);
        }

        world.awaitAnswers(12 * SECOND);

        assertThat(sent).isSortedAccordingTo(Comparator.comparingLong(request -> request.grantedAt));
        assertThat(world.caps.worst).isOne();
    }

    @Test
    void aBurstThatFitsIsNotRefusedForWaitingOnItsLender() {
        Deployment app = ready(FOUR_SLOTS + " max-held=1");
        List<Request> burst = Stream.generate(() -> world.send(borrowers(app).get(0), app, SECOND))
                .limit(6)
                .toList();

        world.awaitAnswers(MINUTE);

        assertThat(burst)
                .filteredOn(request -> request.outcome != Request.Outcome.SERVED)
                .containsExactly(burst.get(5));
    }

    @Test
    void theSlotOfADeadBorrowerComesBack() {
        Deployment app = ready(ONE_SLOT);
        Node doomed = borrowers(app).get(0);
        world.send(doomed, app, MINUTE);
        world.time.run(SECOND);
        Request next = world.send(lender(app), app, MS);

        doomed.die();

        world.awaitAnswers(2100 * MS);
        assertThat(next.outcome).isEqualTo(Request.Outcome.SERVED);
    }

    @Test
    void whileTheLenderIsSilentEachAppliesTheCapAloneAndAfterwardsItIsExactAgain() {
        Deployment app = ready(FOUR_SLOTS);
        saturate(app, MINUTE);
        world.time.run(5 * SECOND);
        assertThat(world.caps.worst).isOne();

        new Faults(world).silence(lender(app), 10 * SECOND, true);
        world.nodes.forEach(node -> IntStream.range(0, 10).forEach(i -> world.send(node, app, SECOND)));
        world.time.run(11 * SECOND);
        assertThat(world.caps.worst).isEqualTo(3);

        world.caps.worst = 0;
        world.time.run(20 * SECOND);
        assertThat(world.caps.worst).isOne();
    }

    @Test
    void aRollingRestartKeepsTheCapIfAllHearOfEachChangeInTime() {
        assertThat(worstInRollingRestarts(350 * MS)).isOne();
    }

    @Test
    void withSlowerNewsTwoLendersCanOverlap() {
        assertThat(worstInRollingRestarts(3 * SECOND)).isGreaterThan(1).isLessThanOrEqualTo(3);
    }

    private double worstInRollingRestarts(long lag) {
        double worst = 0;
        for (int seed = 1; seed <= 5; seed++) {
            world = new World(seed, 3);
            Deployment app = ready(FOUR_SLOTS);
            world.watchLag = () -> world.time.between(MS, lag);
            saturate(app, 30 * SECOND);
            for (Node old : List.copyOf(world.nodes)) {
                Node fresh = world.addInterceptor();
                world.time.await("it serves", MINUTE, () -> fresh.serving);
                old.stop(true, () -> world.unseat(old.name));
                world.time.run(5 * SECOND);
            }
            world.time.run(30 * SECOND);
            assertThat(world.outcomes()).containsOnlyKeys(Request.Outcome.SERVED);
            worst = Math.max(worst, world.caps.worst);
        }
        System.out.println("Worst multiple of the cap with news up to " + lag / MS + " ms late: " + worst);
        return worst;
    }

    @Test
    void anUncappedRevisionAndAnIdleOneMakeNoCall() {
        ready(ONE_SLOT);
        Deployment uncapped = world.deploy("uncapped", "target=100");
        world.repeat(10 * MS, 5 * SECOND, () -> world.send(uncapped, 50 * MS));

        world.time.run(10 * SECOND);

        assertThat(world.outcomes()).containsOnlyKeys(Request.Outcome.SERVED);
        assertThat(world.network.statements).isZero();
    }

    @Test
    void anInterceptorThatIsAloneMakesNoCall() {
        world = new World(1, 1);
        saturate(ready(FOUR_SLOTS), 5 * SECOND);

        world.time.run(10 * SECOND);

        assertThat(world.caps.worst).isOne();
        assertThat(world.network.statements).isZero();
    }

    private Deployment ready(String settings) {
        Deployment app = world.deploy("app", settings);
        world.time.await("it is ready", MINUTE, () -> app.ready() == app.settings.get(Keys.MIN_SCALE));
        world.time.run(5 * SECOND);
        return app;
    }

    /** A little more than four slots can take. */
    private void saturate(Deployment app, long span) {
        world.repeat(100 * MS, span, () -> world.send(app, 450 * MS));
        IntStream.range(0, 30).forEach(i -> world.send(app, 200 * MS));
    }

    private Node lender(Deployment app) {
        List<LenderCandidate> all = world.nodes.stream()
                .map(node -> new LenderCandidate(node.name, "", true, node.interceptor))
                .toList();
        String name = LenderCandidate.lenderOf(app.id, all).name();
        return world.nodes.stream()
                .filter(node -> node.name.equals(name))
                .findFirst()
                .orElseThrow();
    }

    private List<Node> borrowers(Deployment app) {
        return world.nodes.stream().filter(node -> node != lender(app)).toList();
    }
}
