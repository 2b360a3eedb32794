package io.wakeline.scaler.autosleep;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.scaler.decide.Given;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Gaps are written in seconds, and {@code 900x3} is three of 900. A start takes 2 s. */
class WakePlanTest {
    private static TrafficHistory history(String gaps) {
        TrafficHistory history = TrafficHistory.NONE.startedIn(2000);
        for (String word : Given.words(gaps)) {
            String[] parts = (word + "x1").split("x", -1);
            for (int i = 0; i < Integer.parseInt(parts[1]); i++) {
                history = history.after(Long.parseLong(parts[0]) * 1000);
            }
        }
        return new TrafficHistory(history.gaps(), 2000);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
    no history            | ``             | 300  | ``                 | too few calls to learn from
    one gap               | 900            | 300  | ``                 | too few calls to learn from
    bursts are no gaps    | 1x50           | 300  | ``                 | too few calls to learn from
    three clicks          | 10 12          | 300  | ``                 | called every 12 s
            a first guess         | 900x2          | 300  | 806-1084           | called every 15 min
            a period              | 900x4          | 2    | 806-1084           | called every 15 min
    a quick one           | 10x5           | 2    | 5-16               | called every 10 s
    too quick to sleep in | 4x5            | 8    | ``                 | called every 4 s
    a daily one           | 86400x4        | 2    | 85496-88204        | called every 24 h
    a new period          | 900x28 2400x4  | 2    | 806-1084 2156-2884 | called every 15 min or 40 min
    uneven gaps           | 100 1000 400   | 4000 | ``                 | called at uneven times
    a stay is bounded     | 100 6000 3000  | 7200 | ``                 | called at uneven times
    days apart            | 90000 300000   | 300  | ``                 | calls show no pattern
    """)
    void followsTheGaps(String story, String gaps, long stay, String wakes, String why) {
        WakePlan plan = WakePlan.of(history(gaps));

        assertThat(plan.stayAwake() / 1000).isEqualTo(stay);
        assertThat(plan.wakes().stream().map(span -> span.from() / 1000 + "-" + span.to() / 1000))
                .containsExactlyElementsOf(Given.words(wakes));
        assertThat(plan.why()).isEqualTo(why);
    }

    @Test
    void anOldBeatIsForgotten() {
        assertThat(WakePlan.of(history("900x24 60x8"))).isEqualTo(WakePlan.of(history("60x8")));
    }

    @Test
    void aSlowStarterIsWokenSoonerOrLeftUp() {
        assertThat(WakePlan.of(history("900x4").startedIn(120_000)).wakes())
                .singleElement()
                .extracting(WakePlan.Span::from)
                .isEqualTo(629_000L);
        assertThat(WakePlan.of(history("900x4").startedIn(400_000)).wakes()).isEmpty();
    }

    @Test
    void aFreakStartIsForgottenAlthoughTheAppStaysUp() {
        TrafficHistory history = history("900x4").startedIn(400_000);
        for (int i = 0; i < 10; i++) {
            history = history.after(900_000);
        }

        assertThat(WakePlan.of(history).wakes()).hasSize(1);
    }

    @Test
    void whateverTheGapsARequestBuysFourHoursAtMost() {
        Random random = new Random(1);
        TrafficHistory history = TrafficHistory.NONE;
        for (int i = 0; i < 20_000; i++) {
            history = history.after(1000L << (i % 200 < 100 ? random.nextInt(20) : 12 + random.nextInt(3)));

            assertThat(WakePlan.of(history).awakeUntil(Long.MAX_VALUE))
                    .isLessThanOrEqualTo(Duration.ofHours(4).plusMinutes(1).toMillis());
        }
        assertThat(history.gaps()).hasSize(TrafficHistory.MOST_GAPS);
    }
}
