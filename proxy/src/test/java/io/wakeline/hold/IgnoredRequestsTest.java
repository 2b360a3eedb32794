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
    private final QueueFixture fixture = new QueueFixture(Settings.DEFAULTS.with(Keys.MAX_CONCURRENCY, Optional.of(1)));

    @Test
    void withNoInstanceOneIsAnsweredAndLeavesNoTrace() {
        assertThat(fixture.enqueue("ignored", 0)).isEqualTo(AdmissionResult.IGNORED);
        fixture.remove("ignored", 0);

        assertThat(fixture.events).isEmpty();
        assertThat(fixture.queue.counts(1)).isEqualTo(RevisionCounts.NONE);
    }

    @Test
    void oneKeepsItsInstanceOnlyUntilItsResponseHasBegun() {
        fixture.ready("one");

        assertThat(fixture.enqueue("ignored", 0)).isEqualTo(AdmissionResult.GRANTED);
        assertThat(fixture.queue.counts(1))
                .isEqualTo(
                        new RevisionCounts(0, 0, OptionalLong.empty(), 0, 0, 0, 0, Map.of("one", 1), Optional.empty()));
        fixture.queue.excludeFromDrain(fixture.entries.get("ignored"), 1);

        assertThat(fixture.queue.counts(1)).isEqualTo(RevisionCounts.NONE);
        assertThat(fixture.enqueue("real", 1)).as("it still has the only slot").isEqualTo(AdmissionResult.HELD);
        fixture.remove("ignored", 2);
        assertThat(fixture.queue.counts(3_000_000).busy()).isEqualTo(Map.of("one", 1));
    }

    @Test
    void oneThatWaitsForASlotIsTurnedAwayWhenTheLastInstanceGoes() {
        fixture.ready("one");
        fixture.enqueue("real", 0);

        assertThat(fixture.enqueue("ignored", 0)).isEqualTo(AdmissionResult.HELD);
        assertThat(fixture.queue.counts(1).held()).isZero();
        fixture.ready();

        assertThat(fixture.events).containsExactly("ignored IGNORED");
    }

    @Test
    void anAppThatIsBeingPutToSleepIsNotDown() {
        fixture.queue.update(fixture.workload(1, Optional.empty(), "one"), Set.of("one"), 0);

        assertThat(fixture.enqueue("ignored", 0)).isEqualTo(AdmissionResult.IGNORED);
        assertThat(fixture.queue.isDown()).isFalse();
    }

    @Test
    void oneThatCannotFinishWakingIs() {
        fixture.queue.update(fixture.workload(1, Optional.of("it keeps crashing")), Set.of(), 0);

        assertThat(fixture.queue.isDown()).isTrue();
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
