package io.wakeline.scaler.decide;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.app.WorkloadTraits.Autoscaler;
import io.wakeline.app.WorkloadTraits.Quirk;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Instances are written as in {@link Given#workload}. */
class BusyRuleTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            the idle ones go                  | plain     | R1 R2 R3 | R2    | 0 | 1
            but no more than wanted           | plain     | R1 R2 R3 | R2    | 2 | 2
            each busy one counts              | plain     | R1 R2 R3 | R1 R3 | 1 | 2
            an unready one would be picked    | plain     | R1 R2 S3 | S3    | 1 | 3
            an idle unready one goes          | plain     | R1 R2 S3 | R1    | 0 | 1
            a StatefulSet keeps those before  | ORDERED   | R1 R2 R3 | R2    | 0 | 2
            whether or not it is ready        | ORDERED   | S1 R2 R3 | S1    | 0 | 1
            a needed cluster stays whole      | UNMETERED | R1 R2 R3 | R1    | 0 | 3
            an HPA's size is left             | hpa       | R1 R2 R3 | R1    | 0 | 3
            a rolling update ignores our pick | rolling   | R1 R2 R3 | R1    | 0 | 3
            """)
    void theSizeSparesWhatIsKept(String story, String kind, String instances, String busy, int wanted, int size) {
        Workload workload = Given.with(Given.workload("", 3, instances), Optional.empty(), false, traits(kind));

        assertThat(BusyRule.size(workload, kept(busy), wanted)).isEqualTo(size);
        RemovalPlan.plan(workload, size, Map.of(), Set.copyOf(Given.words(busy)), Set.of())
                .ifPresent(plan -> assertThat(plan.drained()).doesNotContainAnyElementsOf(Given.words(busy)));
    }

    @Test
    void aReasonNamesThreeInstancesAtMost() {
        assertThat(BusyRule.describe(kept("R1 R2 R3 R4 R5")))
                .startsWith("instance R1 has been busy for 1m (a job), and instance R2 ")
                .endsWith("instance R3 has been busy for 1m (a job), and 2 more are kept");
    }

    private static List<KeptInstance> kept(String ids) {
        return Given.words(ids).stream()
                .map(id -> new KeptInstance(id, KeptInstance.State.BUSY, "a job", Given.nanos(60)))
                .toList();
    }

    private static WorkloadTraits traits(String kind) {
        return new WorkloadTraits(
                "v1",
                0,
                kind.equals("rolling"),
                kind.equals("hpa") ? Autoscaler.HPA : Autoscaler.WAKELINE,
                Optional.empty(),
                Optional.empty(),
                List.of(),
                WorkloadTraits.of("v1").creation(),
                Character.isUpperCase(kind.charAt(0)) ? Set.of(Quirk.valueOf(kind)) : Set.of());
    }
}
