package io.wakeline.settings.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({
        "250ms, 250, 250ms",
        "30s, 30000, 30s",
        "1m30s, 90000, 1m30s",
        "1.5h, 5400000, 1h30m",
        "90, 90000, 1m30s",
        "0.25, 250, 250ms",
        ".5s, 500, 500ms",
        "0, 0, 0s",
        "1.5E+00, 1500, 1s500ms",
        "' 1M 30 S ', 90000, 1m30s",
        "5MS, 5, 5ms",
        "1.0005s, 1001, 1s1ms",
        "1d, 86400000, 24h",
        "10min, 600000, 10m",
        "2 hours, 7200000, 2h",
        "1 Day 1 hr 5 secs, 90005000, 25h5s",
        "1w, 604800000, 168h",
        "87600h, 315360000000, 87600h"
    })
    void readsAndShows(String written, long millis, String shown) {
        assertThat(Durations.parse(written)).isEqualTo(Duration.ofMillis(millis));
        assertThat(Durations.show(Duration.ofMillis(millis))).isEqualTo(shown);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "soon", "s", "-5s", "1m30", "1,5s", "1:30", "5mi", "1 month", "1e999999999", "1.2.3s", "PT5S"
            })
    void refusesWhatItWouldHaveToGuess(String written) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse(written))
                .withMessage("'%s' is not a duration; write it like 250ms, 30s, 1m30s, 1.5h or 1d", written);
    }

    @ParameterizedTest
    @ValueSource(strings = {"87601h", "99999999999999999999999"})
    void refusesWhatWouldOverflowADeadline(String written) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse(written))
                .withMessageEndingWith("is longer than 10 years");
    }

    @Test
    void quotesOnlyTheStartOfAHugeValue() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse("9".repeat(1_000_000)))
                .withMessageStartingWith("'" + "9".repeat(80) + "...' is not a duration");
    }
}
