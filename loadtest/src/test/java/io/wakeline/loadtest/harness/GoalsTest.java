package io.wakeline.loadtest.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class GoalsTest {
    @Test
    void aFigureAtItsGoalPasses() {
        Goals goals = new Goals();
        goals.atLeast("rate", 0.9, 0.9);
        goals.atMost("time", 1, 1);

        assertThat(goals.finish()).isZero();
    }

    @Test
    void everyMissIsNamedAndSoIsAFigureThatIsNoNumber() {
        Goals goals = new Goals();
        goals.atLeast("rate", 0.89, 0.9);
        goals.atMost("time", Double.NaN, 1);
        goals.atMost("memory", 100, 150);

        assertThatThrownBy(goals::finish)
                .hasMessageContainingAll("rate: 0.890", "time: NaN")
                .hasMessageNotContaining("memory");
    }
}
