package io.wakeline.scaler.decide;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.RevisionUidAndOrder;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Instances are written as in {@link Given#workload}, and a busy one once for each request. A removal is written as
 * {@code size [victims] [drained]}.
 */
class RemovalPlanTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            nothing to do             | 2 | R1 R2     | 2 | ``       | `` | none                    | none
            asleep already            | 0 | T1        | 0 | ``       | `` | none                    | none
            sleep takes all           | 2 | R1 S2 R3 T4 | 0 | ``    | `` | 0 [R1, R3, S2] [R1, R3, S2] | 0 [R1, R3, S2] [R1, R3, S2]
            and waits for all         | 2 | R1 R2     | 0 | R1       | `` | 0 [R1, R2] [R1, R2]     | none
            the idle one goes         | 2 | R1 R2     | 1 | R1       | `` | 1 [R2] [R2]             | 1 [R2] [R2]
            else the least busy       | 2 | R1 R2     | 1 | R1 R1 R2 | `` | 1 [R2] [R2]             | none
            a drain is stuck to       | 2 | R1 R2     | 1 | R1 R1 R2 | R1 | 1 [R1] [R1]             | none
            unless another is idle    | 2 | R1 R2     | 1 | R1       | R1 | 1 [R2] [R2]             | 1 [R2] [R2]
            idle ones do not wait     | 3 | R1 R2 R3  | 1 | R1 R1 R2 | `` | 1 [R2, R3] [R2, R3]     | 2 [R3] [R2, R3]
            starters go first         | 2 | R1 S2     | 1 | ``       | `` | 1 [S2] [S2]             | 1 [S2] [S2]
            any starter may be picked | 3 | R1 S2 S3  | 2 | ``       | `` | 2 [S2] [S2, S3]         | 2 [S2] [S2, S3]
            so each must be idle      | 3 | R1 S2 S3  | 2 | S3       | `` | 2 [S2] [S2, S3]         | none
            and none may be serving   | 3 | R1 S2 E3  | 2 | ``       | `` | none                    | none
            a busy early one blocks   | 3 | R1 R2 E3  | 1 | R1 E3    | `` | 1 [E3, R2] [E3, R2]     | none
            missing ones are awaited  | 3 | R1 T2     | 1 | R1       | `` | none                    | none
            one lowering at a time    | 2 | R1 R2 R3  | 1 | ``       | `` | none                    | none
            """)
    void onlyDrainedAndIdleInstancesGo(
            String story,
            int replicas,
            String instances,
            int size,
            String requests,
            String chosen,
            String planned,
            String now) {
        Workload workload = Given.workload("", replicas, instances);
        Map<String, Integer> busy = new HashMap<>();
        Given.words(requests).forEach(id -> busy.merge(id, 1, Integer::sum));

        Optional<RemovalPlan> plan = RemovalPlan.plan(workload, size, busy, Set.of(), Set.copyOf(Given.words(chosen)));

        assertThat(show(plan)).isEqualTo(planned);
        assertThat(show(plan.flatMap(removal -> removal.idlePart(workload, busy))))
                .isEqualTo(now);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    R1 R2 R3 | R1 | 1 [R2, R3] [R2, R3]
    S1 R2 R3 | R2 | 2 [R3] [R2, R3]
    R1 R2 R3 | R3 | none
    R1 R3    | R1 | none
    """)
    void aStatefulSetLosesItsLastInstancesOrNone(String instances, String busy, String now) {
        WorkloadTraits ordered = new WorkloadTraits(
                "v1",
                3,
                false,
                WorkloadTraits.Autoscaler.WAKELINE,
                Optional.empty(),
                Optional.empty(),
                List.of(),
                new RevisionUidAndOrder("", 0),
                Set.of(WorkloadTraits.Quirk.ORDERED));
        Workload workload = Given.with(Given.workload("", 3, instances), Optional.empty(), false, ordered);

        assertThat(show(RemovalPlan.plan(workload, 1, Map.of(busy, 1), Set.of(), Set.of())
                        .flatMap(plan -> plan.idlePart(workload, Map.of(busy, 1)))))
                .isEqualTo(now);
    }

    @Test
    void instancesThatCannotBeMadeGoForFree() {
        Workload workload =
                Given.with(Given.workload("", 3, "R1"), Optional.of("quota"), false, WorkloadTraits.of("v1"));

        assertThat(show(RemovalPlan.plan(workload, 1, Map.of("R1", 1), Set.of(), Set.of())))
                .isEqualTo("1 [] []");
    }

    private static String show(Optional<RemovalPlan> removal) {
        return removal.map(one -> one.size() + " " + new TreeSet<>(one.victims()) + " " + new TreeSet<>(one.drained()))
                .orElse("none");
    }
}
