package io.wakeline.scaler.decide;

import static io.wakeline.scaler.decide.Given.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.RevisionUidAndOrder;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Instances are written as in {@link Given#workload}. Every revision has a target of 10 and a max-scale of 20. */
class DeciderTest {
    private static final String SETTINGS = "target=10 max-scale=20 ";
    private static final MissingData SILENT = new MissingData(Optional.of("b is silent"), Optional.of("of a gap"));
    private static final AwakeReasons NO_REASON =
            new AwakeReasons(Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());
    private static final UnmetNeeds NO_NEEDS = new UnmetNeeds(List.of(), Optional.empty(), Optional.empty(), 0);
    private static final MissingData GAP = new MissingData(Optional.empty(), Optional.of("of a gap"));

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            asleep                     | ``                 | 0 | ``       | 0 | 0 | 999 | 0  | 0: no requests
            one request wakes one      | ``                 | 0 | ``       | 1 | 0 | 0   | 1  | 1: starting, with 1 held
            even before it is a load   | ``                 | 0 | ``       | 1 | 0 | 0   | 0  | 1: starting, with 1 held
            activation-scale           | activation-scale=3 | 0 | ``       | 1 | 0 | 0   | 1  | 3: starting, with 1 held; 1.0 in flight, target 10; activation-scale is 3
            min-scale wakes            | min-scale=1        | 0 | ``       | 0 | 0 | 999 | 0  | 1: starting; 0.0 in flight, target 10; min-scale is 1
            min-scale never sleeps     | min-scale=2        | 2 | R1 R2    | 0 | 0 | 999 | 0  | 2: 0.0 in flight, target 10; min-scale is 2
            a starter is left alone    | ``                 | 3 | S1 S2 S3 | 0 | 0 | 999 | 0  | 3: starting
            and may be raised          | ``                 | 1 | S1       | 40| 0 | 0   | 40 | 4: starting, with 40 held; 40.0 in flight, target 10
            no load is not idle        | metric=rps         | 1 | R1       | 0 | 1 | 999 | 0  | 1: 0.0 requests a second, target 10
            nor is a held request      | ``                 | 1 | R1       | 1 | 0 | 999 | 0  | 1: 0.0 in flight, target 10
            between two requests       | ``                 | 1 | R1       | 0 | 0 | 0.5 | 3  | 1: 3.0 in flight, target 10
            one stays until it sleeps  | ``                 | 1 | R1       | 0 | 0 | 299.9 | 0 | 1: idle for 4m59s, sleeps after 5m
            or for good                | sleep-after=never  | 1 | R1       | 0 | 0 | 999 | 0  | 1: idle for 16m39s, and sleep-after is never
            then it goes               | ``                 | 1 | R1       | 0 | 0 | 300 | 0  | 0: idle for 5m
            idle with load remembered  | ``                 | 2 | R1 R2    | 0 | 0 | 5   | 20 | 2: 20.0 in flight, target 10; idle for 5s, sleeps after 5m
            sleep beats panic          | sleep-after=5s scale-down-delay=1h | 9 | R1 | 0 | 0 | 5 | 90 | 0: idle for 5s
            terminating ones are out   | ``                 | 1 | R1 T1 T2 T3 T4 T5 T6 T7 T8 T9 T10 T11 | 0 | 50 | 0 | 50 | 5: 50.0 in flight, target 10
            """)
    void onlyIdlenessDecidesZero(
            String story,
            String settings,
            int replicas,
            String instances,
            int held,
            int inFlight,
            double idle,
            double load,
            String expected) {
        Workload workload = Given.workload(SETTINGS + settings, replicas, instances);

        assertThat(decide(workload, held, inFlight, idle, load, StartAttempts.SETTLED, MissingData.NONE))
                .isEqualTo(expected);
    }

    @Test
    void missingCountsMayRaiseAndNeverLower() {
        Workload two = Given.workload(SETTINGS, 2, "R1 R2");

        assertThat(decide(two, 0, 30, 0, 30, StartAttempts.SETTLED, SILENT)).startsWith("3: ");
        assertThat(decide(two, 0, 1, 0, 1, StartAttempts.SETTLED, SILENT))
                .isEqualTo("?: not lowered, because b is silent");
        assertThat(decide(two, 0, 0, 999, 0, StartAttempts.SETTLED, SILENT)).startsWith("?: ");
    }

    @Test
    void aGapInTheWindowForbidsAScaleInButNotASleep() {
        Workload two = Given.workload(SETTINGS, 2, "R1 R2");

        assertThat(decide(two, 0, 1, 0, 1, StartAttempts.SETTLED, GAP)).isEqualTo("?: not lowered, because of a gap");
        assertThat(decide(two, 0, 0, 300, 0, StartAttempts.SETTLED, GAP)).startsWith("0: ");
    }

    @Test
    void aFailedRevisionGoesToZeroWhateverItsLoadAndMinScale() {
        Workload stuck = Given.workload(SETTINGS + "min-scale=2", 4, "S1 S2 S3 S4");
        StartAttempts failed = new StartAttempts(StartAttempts.Stage.GIVING_UP, 0, 1, "too slow");

        assertThat(decide(stuck, 90, 0, 0, 90, failed, MissingData.NONE))
                .isEqualTo("0: failed: too slow; the next try is in 10s at the earliest");
        assertThat(decide(stuck, 90, 0, 0, 90, failed, SILENT))
                .isEqualTo("?: failed: too slow; not lowered, because b is silent");
    }

    @Test
    void afterThePauseARequestOrMinScaleTriesAgain() {
        Workload asleep = Given.workload(SETTINGS, 0, "");
        StartAttempts resting = new StartAttempts(StartAttempts.Stage.RESTING, -9 * SECOND, 1, "too slow");
        StartAttempts rested = new StartAttempts(StartAttempts.Stage.RESTING, -10 * SECOND, 1, "too slow");

        assertThat(decide(asleep, 1, 0, 0, 1, resting, MissingData.NONE)).startsWith("0: failed");
        assertThat(decide(asleep, 0, 0, 0, 0, rested, MissingData.NONE))
                .isEqualTo("0: failed: too slow; the next request tries again");
        assertThat(decide(asleep, 1, 0, 0, 1, rested, MissingData.NONE)).startsWith("1: starting");
        assertThat(decide(Given.workload("min-scale=1", 0, ""), 0, 0, 0, 0, rested, MissingData.NONE))
                .startsWith("1: starting");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            KEDA decides all       | KEDA     | false | false | ``          | R1 R2 | 0  | 999 | ?: KEDA owns the replicas
            an HPA sizes           | HPA      | false | false | ``          | R1 R2 | 90 | 0   | 2: an HPA sets the size
            also while starting    | HPA      | false | false | ``          | S1 S2 | 0  | 0   | 2: starting
            also when idle         | HPA      | false | false | ``          | R1 R2 | 0  | 9   | 2: an HPA sets the size; idle for 9s, sleeps after 5m
            and Wakeline sleeps    | HPA      | false | false | ``          | R1 R2 | 0  | 999 | 0: idle for 5m
            no scale-in in a roll  | WAKELINE | true  | false | ``          | R1 R2 | 1  | 0   | 2: not lowered during a rolling update
            no sleep either        | WAKELINE | true  | false | ``          | R1 S2 | 0  | 999 | 2: not lowered during a rolling update
            but a raise            | WAKELINE | true  | false | ``          | R1 R2 | 30 | 0   | 3: 30.0 in flight, target 10
            removed and busy       | WAKELINE | false | true  | ``          | R1 R2 | 1  | 0   | 2: removed, and finishing its requests
            removed and idle       | WAKELINE | true  | true  | min-scale=2 | R1 R2 | 0  | 0   | 0: removed from the configuration
            """)
    void othersHaveASay(
            String story,
            WorkloadTraits.Autoscaler autoscaler,
            boolean rolling,
            boolean retired,
            String settings,
            String instances,
            int load,
            int idle,
            String expected) {
        WorkloadTraits traits = new WorkloadTraits(
                "v1",
                0,
                rolling,
                autoscaler,
                Optional.empty(),
                Optional.empty(),
                List.of(),
                new RevisionUidAndOrder("", 0),
                Set.of());
        Workload workload =
                Given.with(Given.workload(SETTINGS + settings, 2, instances), Optional.empty(), retired, traits);

        assertThat(decide(workload, 0, load, idle, load, StartAttempts.SETTLED, MissingData.NONE))
                .isEqualTo(expected);
    }

    @Test
    void aRemovedRevisionIsStartedForAHeldRequestButNotForAConnectionThatOutlivedItsInstance() {
        Workload stopped = Given.with(Given.workload(SETTINGS, 0, ""), Optional.empty(), true, WorkloadTraits.of("v1"));

        assertThat(decide(stopped, 1, 0, 0, 1, StartAttempts.SETTLED, MissingData.NONE))
                .startsWith("1: removed");
        assertThat(decide(stopped, 0, 1, 0, 1, StartAttempts.SETTLED, MissingData.NONE))
                .startsWith("0: removed");
    }

    @Test
    void anObstacleIsTheReasonWhileNothingIsReady() {
        Workload blocked =
                Given.with(Given.workload(SETTINGS, 1, ""), Optional.of("no quota"), false, WorkloadTraits.of("v1"));

        assertThat(decide(blocked, 1, 0, 0, 1, StartAttempts.SETTLED, MissingData.NONE))
                .isEqualTo("1: no quota");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            another writer        | 1 | R1 | 0 | argocd | false | false | 1: not lowered, because argocd keeps raising the replicas
            lost state            | 1 | R1 | 0 | ``     | true  | false | ?: not lowered, because the stored state cannot be read
            the writer goes first | 1 | R1 | 0 | argocd | true  | false | 1: not lowered, because argocd keeps raising the replicas
            and silence before it | 1 | R1 | 0 | argocd | true  | true  | ?: not lowered, because b is silent
            none stops a wake     | 0 | `` | 1 | argocd | true  | true  | 1: starting, with 1 held
            or wakes anything     | 0 | `` | 0 | argocd | true  | true  | 0: no requests
            """)
    void anotherWriterAndLostStateForbidOnlyLowering(
            String story,
            int replicas,
            String instances,
            int held,
            String writer,
            boolean stateLost,
            boolean silent,
            String expected) {
        Workload workload = Given.workload(SETTINGS, replicas, instances);
        Observation observed = observed(held, 999, silent ? SILENT : MissingData.NONE);

        assertThat(show(Decider.decide(facts(workload, observed, NO_REASON, NO_NEEDS, writer, stateLost, ""), 0)))
                .isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a wake waits           | 0 | `` | 1 | ``        | true  | 0: waiting for db, cache, which it needs, for 7s
            or is told why not     | 0 | `` | 1 | db failed | true  | 0: db failed
            as is a sleeper        | 0 | `` | 0 | db failed | false | 0: db failed
            no request, no waiting | 0 | `` | 0 | ``        | false | 0: no requests
            one that is up goes on | 1 | S1 | 1 | db failed | false | 1: starting, with 1 held
            """)
    void unmetNeedsForbidOnlyWaking(
            String story, int replicas, String instances, int held, String failure, boolean waits, String expected) {
        Workload workload = Given.workload(SETTINGS, replicas, instances);
        UnmetNeeds needs = new UnmetNeeds(List.of("db", "cache"), given(failure), Optional.empty(), 7 * SECOND);

        Decision decision = Decider.decide(
                facts(workload, observed(held, 0, MissingData.NONE), NO_REASON, needs, "", false, ""), 0);

        assertThat(show(decision)).isEqualTo(expected);
        assertThat(decision.waits()).isEqualTo(waits);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a dependant wakes it    | 0 | `` | web | ``        | 1: starting, needed by web
            and keeps it awake      | 1 | R1 | web | call soon | 1: needed by web
            as does a forecast      | 1 | R1 | ``  | call soon | 1: call soon
            else the plan is quoted | 1 | R1 | ``  | ``        | 0: idle for 5m; calls are rare
            """)
    void aReasonToBeAwakeOutlastsIdleness(
            String story, int replicas, String instances, String neededBy, String forecast, String expected) {
        Workload workload = Given.workload(SETTINGS, replicas, instances);
        AwakeReasons awake = new AwakeReasons(
                given(neededBy), Optional.empty(), given(forecast), Optional.empty(), Optional.empty());
        Facts facts = facts(workload, observed(0, 999, MissingData.NONE), awake, NO_NEEDS, "", false, "calls are rare");

        assertThat(show(Decider.decide(facts, 0))).isEqualTo(expected);
    }

    private static String decide(
            Workload workload,
            int held,
            int inFlight,
            double idleSeconds,
            double load,
            StartAttempts attempts,
            MissingData missing) {
        ScalingPolicy policy = ScalingPolicy.of(workload);
        LoadSizing sizing = LoadSizing.START.next(policy, workload.ready(), new AverageLoad(load, load), 0);
        Observation observed = new Observation(
                held, inFlight, Given.nanos(idleSeconds), sizing, attempts, missing, ScaleDownStep.NONE);
        return show(Decider.decide(facts(workload, observed, NO_REASON, NO_NEEDS, "", false, ""), 0));
    }

    private static Observation observed(int held, double idleSeconds, MissingData missing) {
        return new Observation(
                held,
                0,
                Given.nanos(idleSeconds),
                LoadSizing.START,
                StartAttempts.SETTLED,
                missing,
                ScaleDownStep.NONE);
    }

    private static Facts facts(
            Workload workload,
            Observation observed,
            AwakeReasons awake,
            UnmetNeeds needs,
            String writer,
            boolean stateLost,
            String sleepPlan) {
        return new Facts(
                workload,
                ScalingPolicy.of(workload),
                ScalingPolicy.of(workload).sleepAfter(),
                observed,
                RolloutRole.SOLE,
                0,
                awake,
                needs,
                List.of(),
                given(writer),
                stateLost,
                given(sleepPlan),
                Optional.empty(),
                OrderedStop.NONE,
                Optional.empty(),
                Turn.FREE);
    }

    private static Optional<String> given(String text) {
        return Optional.of(text).filter(one -> !one.isEmpty());
    }

    private static String show(Decision decision) {
        return (decision.size().isPresent() ? String.valueOf(decision.size().getAsInt()) : "?") + ": "
                + decision.reason();
    }
}
