package io.wakeline.hold;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.sync.RevisionCounts;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class RevisionQueueTest {
    private static final Settings ONE_AT_A_TIME = Settings.DEFAULTS.with(Keys.MAX_CONCURRENCY, Optional.of(1));

    @Test
    void theFirstHeldRequestAsksForTheWakeAndAllAreServedInOrder() {
        Queues gates = new Queues(ONE_AT_A_TIME);
        Stream.of("a", "b", "c").forEach(request -> gates.enter(request, 0));

        gates.ready("one");
        gates.leave("a", 1);
        assertThat(gates.enter("late", 1)).isEqualTo(AdmissionResult.HELD);
        gates.leave("b", 2);
        gates.leave("c", 3);

        assertThat(gates.heard).containsExactly("starved", "a one", "b one", "c one", "late one");
    }

    @Test
    void clientLeavingFreesItsPlace() {
        Queues gates = new Queues(Settings.DEFAULTS.with(Keys.MAX_HELD, 1));
        gates.enter("gone", 0);
        assertThat(gates.enter("refused", 0)).isEqualTo(AdmissionResult.QUEUE_FULL);

        gates.leave("gone", 1);
        gates.enter("next", 1);
        gates.ready("one");

        assertThat(gates.heard).containsExactly("starved", "starved", "next one");
    }

    @Test
    void aRequestGoesToTheLessBusyInstance() {
        Queues gates = new Queues(Settings.DEFAULTS);
        gates.ready("one");
        Stream.of("a", "b").forEach(request -> gates.enter(request, 0));

        gates.ready("one", "two");
        Stream.of("c", "d").forEach(request -> gates.enter(request, 0));

        assertThat(gates.queue.counts(0).busy()).isEqualTo(Map.of("one", 2, "two", 2));
    }

    @Test
    void aNewInstanceTakesABacklogAtADoublingPaceUntilItIsGone() {
        Queues gates = new Queues(Settings.DEFAULTS.with(Keys.TARGET, Optional.of(10.0)));
        IntStream.range(0, 35).forEach(i -> gates.enter("r" + i, 0));
        List<Integer> inFlight = new ArrayList<>();

        gates.ready("one");
        for (int second = 0; second < 2; second++) {
            inFlight.add(gates.queue.counts(0).inFlight());
            gates.queue.raiseSlowStartLimit(gates.paced.get(second), 0);
        }
        IntStream.range(0, 100).forEach(i -> gates.enter("later" + i, 0));

        assertThat(inFlight).containsExactly(10, 20);
        assertThat(gates.queue.counts(0).inFlight()).isEqualTo(135);
    }

    @Test
    void aRefusedRequestReturnsToTheHeadOfTheLine() {
        Queues gates = new Queues(ONE_AT_A_TIME);
        gates.ready("one");
        gates.enter("first", 0);
        gates.enter("second", 0);

        gates.queue.requeue(gates.entries.get("first"), true, 0);
        gates.ready("one", "two");

        assertThat(gates.heard).containsExactly("one unreachable", "starved", "first two");
    }

    @Test
    void requestsThatComeByOutdatedRoutesAreSentOnAndTheOthersKeepTheirPlaces() {
        Queues gates = new Queues(ONE_AT_A_TIME);
        gates.ready("one");
        gates.enter("running", 0);
        gates.enter("waiting", 0);
        gates.queue.rerouteHeld(1, 0);
        assertThat(gates.enter("late", 0)).isEqualTo(AdmissionResult.REMOVED);
        gates.edition = 1;
        gates.enter("preview", 0);
        gates.enter("next", 0);

        gates.queue.requeue(gates.entries.get("running"), true, 0);
        gates.ready("one", "two");
        gates.queue.requeue(gates.entries.get("preview"), false, 0);

        assertThat(gates.heard)
                .containsExactly(
                        "waiting REMOVED",
                        "one unreachable",
                        "running REMOVED",
                        "starved",
                        "preview two",
                        "preview two");
    }

    @Test
    void aDrainedInstanceTakesNothingNewAndSaysWhenItIsIdle() {
        Queues gates = new Queues(Settings.DEFAULTS);
        gates.ready("one");
        gates.enter("running", 0);

        gates.queue.update(gates.queue.workload(), Set.of("one"), 0);
        assertThat(gates.enter("racing", 0)).isEqualTo(AdmissionResult.HELD);
        gates.leave("running", 1);
        gates.queue.update(gates.queue.workload(), Set.of(), 0);

        assertThat(gates.heard).containsExactly("starved", "drained", "racing one");
    }

    @Test
    void aRevisionThatHasUsedUpTheSharedMemoryLeavesAnotherItsShare() {
        SharedBudget budget = new SharedBudget(4000);
        Queues greedy = new Queues(Settings.DEFAULTS, budget);
        Queues modest = new Queues(Settings.DEFAULTS, budget);

        assertThat(held(greedy)).isEqualTo(35);
        assertThat(held(modest)).isEqualTo(5);
        assertThat(modest.enter("more", 0)).isEqualTo(AdmissionResult.OVER_BUDGET);
    }

    @Test
    void aBodyIsChargedAsItGrowsAndUntilItsRequestLeaves() {
        Queues gates = new Queues(Settings.DEFAULTS, new SharedBudget(4000));
        gates.enter("first", 0);
        assertThat(gates.queue.chargeBody(gates.entries.get("first"), 9000))
                .as("the request that wakes the revision")
                .isTrue();
        gates.queue.chargeBody(gates.entries.get("first"), 3000);
        gates.enter("second", 0);
        assertThat(gates.queue.chargeBody(gates.entries.get("second"), 800)).isTrue();
        assertThat(gates.queue.chargeBody(gates.entries.get("second"), 801)).isFalse();

        gates.leave("first", 0);
        gates.leave("second", 0);
        assertThat(held(gates)).isEqualTo(40);
    }

    @Test
    void whenMoreAreHeldThanThereAreSocketsTheRestFollowInOrder() {
        Queues gates =
                new Queues(Settings.DEFAULTS, new RequestBudgets(new SharedBudget(1 << 20), new SharedBudget(4)));
        gates.spareSockets = true;
        for (String request : new String[] {"a", "b", "c", "d"}) {
            assertThat(gates.enter(request, 0)).isEqualTo(AdmissionResult.HELD);
        }

        gates.ready("one");
        assertThat(gates.heard).containsExactly("starved", "a one", "b one");
        gates.leave("b", 1);
        assertThat(gates.heard).containsExactly("starved", "a one", "b one", "c one");
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(ints = 100)
    void aLineThatWaitsForSocketsMovesOnceAnotherRevisionFreesSome(Integer cap) {
        RequestBudgets budgets = new RequestBudgets(new SharedBudget(1 << 20), new SharedBudget(8));
        Queues other = new Queues(Settings.DEFAULTS, budgets);
        Queues gates = new Queues(Settings.DEFAULTS.with(Keys.MAX_CONCURRENCY, Optional.ofNullable(cap)), budgets);
        gates.spareSockets = true;
        other.ready("one");
        List.of("x", "y", "z").forEach(request -> other.enter(request, 0));
        List.of("endless", "a").forEach(request -> gates.enter(request, 0));

        gates.ready("one");
        gates.enter("b", 1);
        assertThat(gates.heard).containsExactly("starved", "endless one");
        assertThat(gates.retriesAsked).isOne();
        gates.queue.retryDispatch(2);
        assertThat(gates.retriesAsked).isEqualTo(2);

        List.of("x", "y", "z").forEach(request -> other.leave(request, 3));
        gates.queue.retryDispatch(4);
        assertThat(gates.heard).containsExactly("starved", "endless one", "a one", "b one");
        assertThat(gates.retriesAsked).isEqualTo(2);
    }

    private static long held(Queues gates) {
        return IntStream.range(0, 100)
                .filter(i -> gates.enter("r" + i, 0) == AdmissionResult.HELD)
                .count();
    }

    @ParameterizedTest
    @CsvSource({"true, FAILING", "false, HELD"})
    void anObstacleEndsTheWaitOnlyWithFailFast(boolean failFast, AdmissionResult expected) {
        Queues gates = new Queues(Settings.DEFAULTS.with(Keys.FAIL_FAST, failFast));

        gates.queue.update(gates.workload(1, Optional.of("crashed")), Set.of(), 0);

        assertThat(gates.enter("a", 0)).isEqualTo(expected);
    }

    /** Milliseconds: + arrives, - ends, R reads the average concurrency and the arrivals since the last reading. */
    @ParameterizedTest
    @CsvSource({
        "+0 -1 R1000, 0.001/1",
        "+0 +100 -600 -1000 R1000, 1.5/2",
        "+0 R1000 -1500 R2000, 1.0/1 0.5/0",
    })
    void totalsGiveTheAverageConcurrency(String events, String expected) {
        Queues gates = new Queues(Settings.DEFAULTS);
        gates.ready("one");
        Deque<String> open = new ArrayDeque<>();
        List<String> readings = new ArrayList<>();
        RevisionCounts last = RevisionCounts.NONE;
        for (String event : events.split(" ", -1)) {
            long millis = Long.parseLong(event.substring(1));
            if (event.startsWith("+")) {
                open.add(event);
                gates.enter(event, millis);
            } else if (event.startsWith("-")) {
                gates.leave(open.remove(), millis);
            } else {
                RevisionCounts now = gates.queue.counts(millis * 1_000_000);
                readings.add(
                        (now.inFlightNanos() - last.inFlightNanos()) / 1e9 + "/" + (now.arrivals() - last.arrivals()));
                last = now;
            }
        }

        assertThat(String.join(" ", readings)).isEqualTo(expected);
    }

    @Test
    void fiftyShortRequestsBetweenTwoCollectionsAreAllCounted() {
        Queues gates = new Queues(Settings.DEFAULTS);
        gates.ready("one");

        for (int i = 0; i < 50; i++) {
            gates.enter("short", 10L * i);
            gates.leave("short", 10L * i + 1);
        }

        RevisionCounts counts = gates.queue.counts(1_000_000_000);
        assertThat(List.of(counts.arrivals(), counts.completions(), counts.inFlightNanos()))
                .containsExactly(50L, 50L, 50_000_000L);
    }
}
