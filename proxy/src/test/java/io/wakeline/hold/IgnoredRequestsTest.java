package io.wakeline.hold;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.sync.RevisionCounts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IgnoredRequestsTest {
    private final QueueFixture gates = new QueueFixture(Settings.DEFAULTS.with(Keys.MAX_CONCURRENCY, Optional.of(1)));

    @Test
    void withNoInstanceOneIsAnsweredAndLeavesNoTrace() {
        assertThat(gates.enqueue("ignored", 0)).isEqualTo(AdmissionResult.IGNORED);
        gates.remove("ignored", 0);

        assertThat(gates.events).isEmpty();
        assertThat(gates.queue.counts(1)).isEqualTo(RevisionCounts.NONE);
    }

    @Test
    void oneKeepsItsInstanceOnlyUntilItsResponseHasBegun() {
        gates.ready("one");

        assertThat(gates.enqueue("ignored", 0)).isEqualTo(AdmissionResult.GRANTED);
        assertThat(gates.queue.counts(1))
                .isEqualTo(
                        new RevisionCounts(0, 0, OptionalLong.empty(), 0, 0, 0, 0, Map.of("one", 1), Optional.empty()));
        gates.queue.excludeFromDrain(gates.entries.get("ignored"), 1);

        assertThat(gates.queue.counts(1)).isEqualTo(RevisionCounts.NONE);
        assertThat(gates.enqueue("real", 1)).as("it still has the only slot").isEqualTo(AdmissionResult.HELD);
        gates.remove("ignored", 2);
        assertThat(gates.queue.counts(3_000_000).busy()).isEqualTo(Map.of("one", 1));
    }

    @Test
    void oneThatWaitsForASlotIsTurnedAwayWhenTheLastInstanceGoes() {
        gates.ready("one");
        gates.enqueue("real", 0);

        assertThat(gates.enqueue("ignored", 0)).isEqualTo(AdmissionResult.HELD);
        assertThat(gates.queue.counts(1).held()).isZero();
        gates.ready();

        assertThat(gates.events).containsExactly("ignored IGNORED");
    }

    @Test
    void anAppThatIsBeingPutToSleepIsNotDown() {
        gates.queue.update(gates.workload(1, Optional.empty(), "one"), Set.of("one"), 0);

        assertThat(gates.enqueue("ignored", 0)).isEqualTo(AdmissionResult.IGNORED);
        assertThat(gates.queue.isDown()).isFalse();
    }

    @Test
    void oneThatCannotFinishWakingIs() {
        gates.queue.update(gates.workload(1, Optional.of("it keeps crashing")), Set.of(), 0);

        assertThat(gates.queue.isDown()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "/healthz, curl, true",
        "/healthz/db?x=1, curl, true",
        "/a/../healthz, curl, true",
        "/healthzz, curl, false",
        "/healthz/../admin, curl, false",
        "/, Mozilla/5.0 (UptimeRobot/2.0), true",
        "/, '', false"
    })
    void pathsMatchByWholeSegmentsAndAgentsInAnyCase(String target, String agent, boolean ignored) {
        assertThat(new IgnoredRequests(List.of("/healthz"), List.of("uptimerobot")).matches(target, agent))
                .isEqualTo(ignored);
    }
}
