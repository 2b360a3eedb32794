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
    void anEntryWhoseResultIsOnTheWayCannotBeTakenElsewhere() {
        QueueFixture capped = new QueueFixture(Settings.DEFAULTS.with(Keys.MAX_CONCURRENCY, Optional.of(1)));
        capped.enqueue("granted", 0);
        capped.enqueue("held", 0);
        capped.ready("a");

        assertThat(capped.queue.removeIfHeld(capped.entries.get("granted"), 0)).isFalse();
        assertThat(capped.queue.removeIfHeld(capped.entries.get("held"), 0)).isTrue();
        assertThat(capped.queue.counts(0).held()).isZero();
        assertThat(capped.queue.counts(0).inFlight()).isOne();
    }

    @Test
    void theFirstHeldRequestAsksForTheWakeAndAllAreServedInOrder() {
        QueueFixture fixture = new QueueFixture(ONE_AT_A_TIME);
        Stream.of("a", "b", "c").forEach(request -> fixture.enqueue(request, 0));

        fixture.ready("one");
        fixture.remove("a", 1);
        assertThat(fixture.enqueue("late", 1)).isEqualTo(AdmissionResult.HELD);
        fixture.remove("b", 2);
        fixture.remove("c", 3);

        assertThat(fixture.events).containsExactly("starved", "a one", "b one", "c one", "late one");
    }

    @Test
    void clientLeavingFreesItsPlace() {
        QueueFixture fixture = new QueueFixture(Settings.DEFAULTS.with(Keys.MAX_HELD, 1));
        fixture.enqueue("gone", 0);
        assertThat(fixture.enqueue("refused", 0)).isEqualTo(AdmissionResult.QUEUE_FULL);

        fixture.remove("gone", 1);
        fixture.enqueue("next", 1);
        fixture.ready("one");

        assertThat(fixture.events).containsExactly("starved", "starved", "next one");
    }

    @Test
    void aRequestGoesToTheLessBusyInstance() {
        QueueFixture fixture = new QueueFixture(Settings.DEFAULTS);
        fixture.ready("one");
        Stream.of("a", "b").forEach(request -> fixture.enqueue(request, 0));

        fixture.ready("one", "two");
        Stream.of("c", "d").forEach(request -> fixture.enqueue(request, 0));

        assertThat(fixture.queue.counts(0).busy()).isEqualTo(Map.of("one", 2, "two", 2));
    }

    @Test
    void aNewInstanceSlowStartsUntilTheBacklogIsGone() {
        QueueFixture fixture = new QueueFixture(Settings.DEFAULTS.with(Keys.TARGET, Optional.of(10.0)));
        IntStream.range(0, 35).forEach(i -> fixture.enqueue("r" + i, 0));
        List<Integer> inFlight = new ArrayList<>();

        fixture.ready("one");
        for (int second = 0; second < 2; second++) {
            inFlight.add(fixture.queue.counts(0).inFlight());
            fixture.queue.raiseSlowStartLimit(fixture.slowStarted.get(second), 0);
        }
        IntStream.range(0, 100).forEach(i -> fixture.enqueue("later" + i, 0));

        assertThat(inFlight).containsExactly(10, 20);
        assertThat(fixture.queue.counts(0).inFlight()).isEqualTo(135);
    }

    @Test
    void aRefusedRequestReturnsToTheHeadOfTheQueue() {
        QueueFixture fixture = new QueueFixture(ONE_AT_A_TIME);
        fixture.ready("one");
        fixture.enqueue("first", 0);
        fixture.enqueue("second", 0);

        fixture.queue.requeue(fixture.entries.get("first"), true, 0);
        fixture.ready("one", "two");

        assertThat(fixture.events).containsExactly("one unreachable", "starved", "first two");
    }

    @Test
    void requestsThatComeByOutdatedRoutesAreSentOnAndTheOthersKeepTheirPlaces() {
        QueueFixture fixture = new QueueFixture(ONE_AT_A_TIME);
        fixture.ready("one");
        fixture.enqueue("running", 0);
        fixture.enqueue("waiting", 0);
        fixture.queue.rerouteHeld(1, 0);
        assertThat(fixture.enqueue("late", 0)).isEqualTo(AdmissionResult.REMOVED);
        fixture.routeVersion = 1;
        fixture.enqueue("preview", 0);
        fixture.enqueue("next", 0);

        fixture.queue.requeue(fixture.entries.get("running"), true, 0);
        fixture.ready("one", "two");
        fixture.queue.requeue(fixture.entries.get("preview"), false, 0);

        assertThat(fixture.events)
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
        QueueFixture fixture = new QueueFixture(Settings.DEFAULTS);
        fixture.ready("one");
        fixture.enqueue("running", 0);

        fixture.queue.update(fixture.queue.workload(), Set.of("one"), 0);
        assertThat(fixture.enqueue("racing", 0)).isEqualTo(AdmissionResult.HELD);
        fixture.remove("running", 1);
        fixture.queue.update(fixture.queue.workload(), Set.of(), 0);

        assertThat(fixture.events).containsExactly("starved", "drained", "racing one");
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
        QueueFixture fixture = new QueueFixture(Settings.DEFAULTS, new SharedBudget(4000));
        fixture.enqueue("first", 0);
        assertThat(fixture.queue.chargeBody(fixture.entries.get("first"), 9000))
                .as("the request that wakes the revision")
                .isTrue();
        fixture.queue.chargeBody(fixture.entries.get("first"), 3000);
        fixture.enqueue("second", 0);
        assertThat(fixture.queue.chargeBody(fixture.entries.get("second"), 800)).isTrue();
        assertThat(fixture.queue.chargeBody(fixture.entries.get("second"), 801)).isFalse();

        fixture.remove("first", 0);
        fixture.remove("second", 0);
        assertThat(held(fixture)).isEqualTo(40);
    }

    @Test
    void whenMoreAreHeldThanThereAreSocketsTheRestFollowInOrder() {
        QueueFixture fixture =
                new QueueFixture(Settings.DEFAULTS, new RequestBudgets(new SharedBudget(1 << 20), new SharedBudget(4)));
        fixture.spareSockets = true;
        for (String request : new String[] {"a", "b", "c", "d"}) {
            assertThat(fixture.enqueue(request, 0)).isEqualTo(AdmissionResult.HELD);
        }

        fixture.ready("one");
        assertThat(fixture.events).containsExactly("starved", "a one", "b one");
        fixture.remove("b", 1);
        assertThat(fixture.events).containsExactly("starved", "a one", "b one", "c one");
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(ints = 100)
    void aQueueThatWaitsForSocketsMovesOnceAnotherRevisionFreesSome(Integer cap) {
        RequestBudgets budgets = new RequestBudgets(new SharedBudget(1 << 20), new SharedBudget(8));
        QueueFixture other = new QueueFixture(Settings.DEFAULTS, budgets);
        QueueFixture fixture =
                new QueueFixture(Settings.DEFAULTS.with(Keys.MAX_CONCURRENCY, Optional.ofNullable(cap)), budgets);
        fixture.spareSockets = true;
        other.ready("one");
        List.of("x", "y", "z").forEach(request -> other.enqueue(request, 0));
        List.of("endless", "a").forEach(request -> fixture.enqueue(request, 0));

        fixture.ready("one");
        fixture.enqueue("b", 1);
        assertThat(fixture.events).containsExactly("starved", "endless one");
        assertThat(fixture.retriesAsked).isOne();
        fixture.queue.retryDispatch(2);
        assertThat(fixture.retriesAsked).isEqualTo(2);

        List.of("x", "y", "z").forEach(request -> other.remove(request, 3));
        fixture.queue.retryDispatch(4);
        assertThat(fixture.events).containsExactly("starved", "endless one", "a one", "b one");
        assertThat(fixture.retriesAsked).isEqualTo(2);
    }

    private static long held(QueueFixture fixture) {
        return IntStream.range(0, 100)
                .filter(i -> fixture.enqueue("r" + i, 0) == AdmissionResult.HELD)
                .count();
    }

    @ParameterizedTest
    @CsvSource({"true, FAILING", "false, HELD"})
    void anObstacleEndsTheWaitOnlyWithFailFast(boolean failFast, AdmissionResult expected) {
        QueueFixture fixture = new QueueFixture(Settings.DEFAULTS.with(Keys.FAIL_FAST, failFast));

        fixture.queue.update(fixture.workload(1, Optional.of("crashed")), Set.of(), 0);

        assertThat(fixture.enqueue("a", 0)).isEqualTo(expected);
    }

    /** Milliseconds: + arrives, - ends, R reads the average concurrency and the arrivals since the last reading. */
    @ParameterizedTest
    @CsvSource({
        "+0 -1 R1000, 0.001/1",
        "+0 +100 -600 -1000 R1000, 1.5/2",
        "+0 R1000 -1500 R2000, 1.0/1 0.5/0",
    })
    void totalsGiveTheAverageConcurrency(String events, String expected) {
        QueueFixture fixture = new QueueFixture(Settings.DEFAULTS);
        fixture.ready("one");
        Deque<String> open = new ArrayDeque<>();
        List<String> readings = new ArrayList<>();
        RevisionCounts last = RevisionCounts.NONE;
        for (String event : events.split(" ", -1)) {
            long millis = Long.parseLong(event.substring(1));
            if (event.startsWith("+")) {
                open.add(event);
                fixture.enqueue(event, millis);
            } else if (event.startsWith("-")) {
                fixture.remove(open.remove(), millis);
            } else {
                RevisionCounts now = fixture.queue.counts(millis * 1_000_000);
                readings.add(
                        (now.inFlightNanos() - last.inFlightNanos()) / 1e9 + "/" + (now.arrivals() - last.arrivals()));
                last = now;
            }
        }

        assertThat(String.join(" ", readings)).isEqualTo(expected);
    }

    @Test
    void fiftyShortRequestsBetweenTwoCollectionsAreAllCounted() {
        QueueFixture fixture = new QueueFixture(Settings.DEFAULTS);
        fixture.ready("one");

        for (int i = 0; i < 50; i++) {
            fixture.enqueue("short", 10L * i);
            fixture.remove("short", 10L * i + 1);
        }

        RevisionCounts counts = fixture.queue.counts(1_000_000_000);
        assertThat(List.of(counts.arrivals(), counts.completions(), counts.inFlightNanos()))
                .containsExactly(50L, 50L, 50_000_000L);
    }
}
