package io.wakeline.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CheckCountsTest {
    private final CheckCounts counts = new CheckCounts();

    @Test
    void anExcuseThatEachRunUsesWithinItsAllowanceCanStillBeOverusedInTheSet() {
        CheckCounts run = new CheckCounts();
        run.count(Check.SLEEP);
        run.excuse(Optional.of(Excuse.CLOCK_JUMP));

        IntStream.range(0, 20).forEach(seed -> counts.add(run));

        assertThat(run.overusedExcuses()).isEmpty();
        assertThat(counts.overusedExcuses()).containsExactly("CLOCK_JUMP excused 20 of 20 cases");
    }

    @Test
    void aCheckThatHardlyAppliedFailsManySeedsButNotOne() {
        counts.count(Check.REMOVAL);

        assertThat(counts.rareChecks(1)).isEmpty();
        assertThat(counts.rareChecks(8)).contains("REMOVAL applied only 1 times in 8 seeds");
        assertThat(counts.rareChecks(50)).hasSameSizeAs(Check.values());
    }
}
