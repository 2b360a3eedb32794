package io.wakeline.scaler.decide;

import static io.wakeline.scaler.decide.Given.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StartAttemptsTest {
    private static final ScalingPolicy POLICY = Given.policy("progress-deadline=1m timeout=1s");
    private static final Workload ASLEEP = Given.workload("", 0, "");
    private static final Workload STARTING = Given.workload("", 1, "S1");
    private static final Workload READY = Given.workload("", 1, "R1");

    private StartAttempts attempts = StartAttempts.SETTLED;
    private long now;

    @Test
    void onlyTheDeadlineFailsAStarter() {
        see(STARTING);
        pass(60 * SECOND - 1, STARTING);
        assertThat(attempts.failed()).isFalse();
        assertThat(attempts.pauseLeft(now)).isZero();

        pass(1, STARTING);

        assertThat(attempts.failed()).isTrue();
        assertThat(attempts.cause()).isEqualTo("no instance was ready within the progress-deadline of 1m");
    }

    @Test
    void moreOrOtherInstancesDoNotMoveTheDeadlineAndAnObstacleIsNamed() {
        see(STARTING);
        pass(59 * SECOND, STARTING);
        Workload crashing =
                Given.with(Given.workload("", 3, "S2 S3"), Optional.of("it crashes"), false, WorkloadTraits.of("v1"));
        see(crashing);
        pass(SECOND, crashing);

        assertThat(attempts.cause()).endsWith("of 1m: it crashes");
    }

    @Test
    void pausesDoubleUpToFiveMinutes() {
        List<Long> pauses = new ArrayList<>();
        for (int i = 0; i < 70; i++) {
            fail();
            pauses.add(attempts.pauseLeft(now) / SECOND);
            pass(attempts.pauseLeft(now), ASLEEP);
            assertThat(attempts.pauseLeft(now)).isZero();
        }

        assertThat(pauses).startsWith(10L, 20L, 40L, 80L, 160L);
        assertThat(pauses.subList(5, 70)).containsOnly(300L);
    }

    @Test
    void thePauseRunsOnlyAtZero() {
        see(STARTING);
        pass(60 * SECOND, STARTING);
        pass(999 * SECOND, STARTING);
        see(STARTING);
        see(ASLEEP);
        pass(4 * SECOND, ASLEEP);
        see(ASLEEP);

        assertThat(attempts.pauseLeft(now)).isEqualTo(6 * SECOND);
    }

    @ParameterizedTest
    @ValueSource(strings = {"R1", "E1", "R1' S2"})
    void anInstanceThatServesForgivesEverything(String instances) {
        fail();
        see(STARTING);
        pass(60 * SECOND, STARTING);
        see(Given.workload("", 1, instances));

        assertThat(attempts).isEqualTo(StartAttempts.SETTLED);
    }

    @Test
    void losingTheLastInstanceStartsAWholeNewDeadline() {
        see(READY);
        pass(999 * SECOND, READY);
        see(STARTING);
        pass(59 * SECOND, STARTING);
        assertThat(attempts.failed()).isFalse();

        see(ASLEEP);

        assertThat(attempts).isEqualTo(StartAttempts.SETTLED);
    }

    private void fail() {
        see(STARTING);
        pass(60 * SECOND, STARTING);
        see(ASLEEP);
    }

    private void see(Workload workload) {
        attempts = attempts.after(workload, now);
    }

    private void pass(long nanos, Workload workload) {
        now += nanos;
        attempts = attempts.at(now, POLICY, workload);
    }
}
