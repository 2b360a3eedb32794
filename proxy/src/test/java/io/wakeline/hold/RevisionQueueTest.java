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
        QueueFixture gates = new QueueFixture(ONE_AT_A_TIME);
        Stream.of("a", "b", "c").forEach(request -> gates.enqueue(request, 0));

        gates.ready("one");
        gates.remove("a", 1);
        assertThat(gates.enqueue("late", 1)).isEqualTo(AdmissionResult.HELD);
        gates.remove("b", 2);
        gates.remove("c", 3);

        assertThat(gates.events).containsExactly("starved", "a one", "b one", "c one", "late one");
    }

    @Test
    void clientLeavingFreesItsPlace() {
        QueueFixture gates = new QueueFixture(Settings.DEFAULTS.with(Keys.MAX_HELD, 1));
        gates.enqueue("gone", 0);
        assertThat(gates.enqueue("refused", 0)).isEqualTo(AdmissionResult.QUEUE_FULL);

        gates.remove("gone", 1);
        gates.enqueue("next", 1);
        gates.ready("one");

        assertThat(gates.events).containsExactly("starved", "starved", "next one");
    }

    @Test
    void aRequestGoesToTheLessBusyInstance() {
        QueueFixture gates = new QueueFixture(Settings.DEFAULTS);
        gates.ready("one");
        Stream.of("a", "b").forEach(request -> gates.enqueue(request, 0));

        gates.ready("one", "two");
        Stream.of("c", "d").forEach(request -> gates.enqueue(request, 0));

        assertThat(gates.queue.counts(0).busy()).isEqualTo(Map.of("one", 2, "two", 2));
    }

    @Test
    void aNewInstanceTakesABacklogAtADoublingPaceUntilItIsGone() {
        QueueFixture gates = new QueueFixture(Settings.DEFAULTS.with(Keys.TARGET, Optional.of(10.0)));
        IntStream.range(0, 35).forEach(i -> gates.enqueue("r" + i, 0));
        List<Integer> inFlight = new ArrayList<>();

        gates.ready("one");
        for (int second = 0; second < 2; second++) {
            inFlight.add(gates.queue.counts(0).inFlight());
            gates.queue.raiseSlowStartLimit(gates.slowStarted.get(second), 0);
        }
        IntStream.range(0, 100).forEach(i -> gates.enqueue("later" + i, 0));

        assertThat(inFlight).containsExactly(10, 20);
        assertThat(gates.queue.counts(0).inFlight()).isEqualTo(135);
    }

    @Test
    void aRefusedRequestReturnsToTheHeadOfTheLine() {
        QueueFixture gates = new QueueFixture(ONE_AT_A_TIME);
        gates.ready("one");
        gates.enqueue("first", 0);
        gates.enqueue("second", 0);

        gates.queue.requeue(gates.entries.get("first"), true, 0);
        gates.ready("one", "two");

        assertThat(gates.events).containsExactly("one unreachable", "starved", "first two");
    }

    @Test
    void requestsThatComeByOutdatedRoutesAreSentOnAndTheOthersKeepTheirPlaces() {
        QueueFixture gates = new QueueFixture(ONE_AT_A_TIME);
        gates.ready("one");
        gates.enqueue("running", 0);
        gates.enqueue("waiting", 0);
        gates.queue.rerouteHeld(1, 0);
        assertThat(gates.enqueue("late", 0)).isEqualTo(AdmissionResult.REMOVED);
        gates.routeVersion = 1;
        gates.enqueue("preview", 0);
        gates.enqueue("next", 0);

        gates.queue.requeue(gates.entries.get("running"), true, 0);
        gates.ready("one", "two");
        gates.queue.requeue(gates.entries.get("preview"), false, 0);

        assertThat(gates.events)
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
        QueueFixture gates = new QueueFixture(Settings.DEFAULTS);
        gates.ready("one");
        gates.enqueue("running", 0);

        gates.queue.update(gates.queue.workload(), Set.of("one"), 0);
        assertThat(gates.enqueue("racing", 0)).isEqualTo(AdmissionResult.HELD);
        gates.remove("running", 1);
        gates.queue.update(gates.queue.workload(), Set.of(), 0);

        assertThat(gates.events).containsExactly("starved", "drained", "racing one");
    }

    @Test
    void aRevisionThatHasUsedUpTheSharedMemoryLeavesAnotherItsShare() {
        SharedBudget budget = new SharedBudget(4000);
        QueueFixture greedy = new QueueFixture(Settings.DEFAULTS, budget);
        QueueFixture modest = new QueueFixture(Settings.DEFAULTS, budget);

        assertThat(held(greedy)).isEqualTo(35);
        assertThat(held(modest)).isEqualTo(5);
        assertThat(modest.enqueue("more", 0)).isEqualTo(AdmissionResult.OVER_BUDGET);
    }

    @Test
    void aBodyIsChargedAsItGrowsAndUntilItsRequestLeaves() {
        QueueFixture gates = new QueueFixture(Settings.DEFAULTS, new SharedBudget(4000));
        gates.enqueue("first", 0);
        assertThat(gates.queue.chargeBody(gates.entries.get("first"), 9000))
                .as("the request that wakes the revision")
                .isTrue();
        gates.queue.chargeBody(gates.entries.get("first"), 3000);
        gates.enqueue("second", 0);
        assertThat(gates.queue.chargeBody(gates.entries.get("second"), 800)).isTrue();
        assertThat(gates.queue.chargeBody(gates.entries.get("second"), 801)).isFalse();

        gates.remove("first", 0);
        gates.remove("second", 0);
        assertThat(held(gates)).isEqualTo(40);
    }

    @Test
    void whenMoreAreHeldThanThereAreSocketsTheRestFollowInOrder() {
        QueueFixture gates =
                new QueueFixture(Settings.DEFAULTS, new RequestBudgets(new SharedBudget(1 << 20), new SharedBudget(4)));
        gates.spareSockets = true;
        for (String request : new String[] {"a", "b", "c", "d"}) {
            assertThat(gates.enqueue(request, 0)).isEqualTo(AdmissionResult.HELD);
        }

        gates.ready("one");
        assertThat(gates.events).containsExactly("starved", "a one", "b one");
        gates.remove("b", 1);
        assertThat(gates.events).containsExactly("starved", "a one", "b one", "c one");
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(ints = 100)
    void aLineThatWaitsForSocketsMovesOnceAnotherRevisionFreesSome(Integer cap) {
        RequestBudgets budgets = new RequestBudgets(new SharedBudget(1 << 20), new SharedBudget(8));
        QueueFixture other = new QueueFixture(Settings.DEFAULTS, budgets);
        QueueFixture gates =
                new QueueFixture(Settings.DEFAULTS.with(Keys.MAX_CONCURRENCY, Optional.ofNullable(cap)), budgets);
        gates.spareSockets = true;
        other.ready("one");
        List.of("x", "y", "z").forEach(request -> other.enqueue(request, 0));
        List.of("endless", "a").forEach(request -> gates.enqueue(request, 0));

        gates.ready("one");
        gates.enqueue("b", 1);
        assertThat(gates.events).containsExactly("starved", "endless one");
        assertThat(gates.retriesAsked).isOne();
        gates.queue.retryDispatch(2);
        assertThat(gates.retriesAsked).isEqualTo(2);

        List.of("x", "y", "z").forEach(request -> other.remove(request, 3));
        gates.queue.retryDispatch(4);
        assertThat(gates.events).containsExactly("starved", "endless one", "a one", "b one");
        assertThat(gates.retriesAsked).isEqualTo(2);
    }

    private static long held(QueueFixture gates) {
        return IntStream.range(0, 100)
                .filter(i -> gates.enqueue("r" + i, 0) == AdmissionResult.HELD)
                .count();
    }

    @ParameterizedTest
    @CsvSource({"true, FAILING", "false, HELD"})
    void anObstacleEndsTheWaitOnlyWithFailFast(boolean failFast, AdmissionResult expected) {
        QueueFixture gates = new QueueFixture(Settings.DEFAULTS.with(Keys.FAIL_FAST, failFast));

        gates.queue.update(gates.workload(1, Optional.of("crashed")), Set.of(), 0);

        assertThat(gates.enqueue("a", 0)).isEqualTo(expected);
    }

    /** Milliseconds: + arrives, - ends, R reads the average concurrency and the arrivals since the last reading. */
    @ParameterizedTest
    @CsvSource({
        "+0 -1 R1000, 0.001/1",
        "+0 +100 -600 -1000 R1000, 1.5/2",
        "+0 R1000 -1500 R2000, 1.0/1 0.5/0",
    })
    void totalsGiveTheAverageConcurrency(String events, String expected) {
        QueueFixture gates = new QueueFixture(Settings.DEFAULTS);
        gates.ready("one");
        Deque<String> open = new ArrayDeque<>();
        List<String> readings = new ArrayList<>();
        RevisionCounts last = RevisionCounts.NONE;
        for (String event : events.split(" ", -1)) {
            long millis = Long.parseLong(event.substring(1));
            if (event.startsWith("+")) {
                open.add(event);
                gates.enqueue(event, millis);
            } else if (event.startsWith("-")) {
                gates.remove(open.remove(), millis);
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
        QueueFixture gates = new QueueFixture(Settings.DEFAULTS);
        gates.ready("one");

        for (int i = 0; i < 50; i++) {
            gates.enqueue("short", 10L * i);
            gates.remove("short", 10L * i + 1);
        }

        RevisionCounts counts = gates.queue.counts(1_000_000_000);
        assertThat(List.of(counts.arrivals(), counts.completions(), counts.inFlightNanos()))
                .containsExactly(50L, 50L, 50_000_000L);
    }
}
