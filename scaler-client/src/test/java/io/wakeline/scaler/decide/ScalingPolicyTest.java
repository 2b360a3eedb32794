package io.wakeline.scaler.decide;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.RevisionUidAndOrder;
import io.wakeline.app.WorkloadTraits;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScalingPolicyTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            '',                             70
            max-concurrency=10,             7
            max-concurrency=1,              1
            max-concurrency=10 target=0.5,  0.5
            metric=rps max-concurrency=10,  140
            """)
    void theTargetFollowsTheCapUnlessItIsWritten(String settings, double target) {
        assertThat(Given.policy(settings).target()).isEqualTo(target);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            '',                      0, 0, 1, the default max-scale
            min-scale=3,             2, 3, 3, the default max-scale
            min-scale=3,             5, 3, 5, the default max-scale
            max-scale=2,             5, 0, 2, max-scale
            min-scale=3 max-scale=2, 0, 2, 2, max-scale
            stop-command=x,          5, 0, 1, its port or stop-command
            """)
    void theDefaultNeverMultipliesAnApp(String settings, int firstSize, int least, int most, String limit) {
        WorkloadTraits traits = new WorkloadTraits(
                "v1",
                firstSize,
                false,
                WorkloadTraits.Autoscaler.WAKELINE,
                Optional.empty(),
                Optional.empty(),
                List.of(),
                new RevisionUidAndOrder("", 0),
                Set.of());

        assertThat(ScalingPolicy.of(Given.with(Given.workload(settings, 0, ""), Optional.empty(), false, traits)))
                .extracting(ScalingPolicy::minScale, ScalingPolicy::maxScale, ScalingPolicy::limit)
                .containsExactly(least, most, limit);
    }

    @ParameterizedTest
    @CsvSource({"'', 6", "window=5s, 1", "window=25s, 2.5", "window=1h panic-window-percentage=100, 3600"})
    void thePanicWindowIsAShareOfTheWindowAndAtLeastASecond(String settings, double seconds) {
        assertThat(Given.policy(settings).panicWindow()).isEqualTo(Given.nanos(seconds));
    }
}
