package io.wakeline.settings.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AwakeHoursTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    Mon-Fri 08:00-18:00 Europe/Berlin | 2026-03-27T06:59:59Z | false
    Mon-Fri 08:00-18:00 Europe/Berlin | 2026-03-27T07:00:00Z | true
    Mon-Fri 08:00-18:00 Europe/Berlin | 2026-03-27T17:00:00Z | false
    Mon-Fri 08:00-18:00 Europe/Berlin | 2026-03-28T12:00:00Z | false
    # Summer time began on the 29th.
    Mon-Fri 08:00-18:00 Europe/Berlin | 2026-03-30T06:00:00Z | true
    Mon-Fri 08:00-18:00 Europe/Berlin | 2026-03-30T16:00:00Z | false
    # A start that the clock skips falls on the jump, and an hour that it repeats counts twice.
    Sun 02:30-04:00 Europe/Berlin     | 2026-03-29T00:59:00Z | false
    Sun 02:30-04:00 Europe/Berlin     | 2026-03-29T01:00:00Z | true
    Sun 02:00-03:00 Europe/Berlin     | 2026-10-25T00:30:00Z | true
    Sun 02:00-03:00 Europe/Berlin     | 2026-10-25T01:30:00Z | true
    Sun 02:00-03:00 Europe/Berlin     | 2026-10-25T02:00:00Z | false
    # A night belongs to the day on which it begins.
    Fri 22:00-06:00                   | 2026-03-27T05:00:00Z | false
    Fri 22:00-06:00                   | 2026-03-27T23:00:00Z | true
    Fri 22:00-06:00                   | 2026-03-28T05:59:00Z | true
    Fri 22:00-06:00                   | 2026-03-28T23:00:00Z | false
    Sun 22:00-06:00                   | 2026-03-30T01:00:00Z | true
    00:00-24:00                       | 2026-03-28T23:59:59Z | true
    """)
    void followsTheWallClockOfItsZone(String hours, Instant moment, boolean awake) {
        assertThat(AwakeHours.parse(hours).at(moment).isPresent()).isEqualTo(awake);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    mon - FRIDAY 8:00 - 18:00 europe/berlin    | Mon-Fri 08:00-18:00 Europe/Berlin
    Mon, Wed,Thu 9-17                          | Mon,Wed-Thu 09:00-17:00 UTC
    Fri-Mon 22:00-06:00 utc                    | Mon,Fri-Sun 22:00-06:00 UTC
    Sat 08:00-12:00, 13:00-17:00 Asia/Tokyo    | Sat 08:00-12:00 Asia/Tokyo; Sat 13:00-17:00 Asia/Tokyo
    Mon 08:00-12:00 Asia/Tokyo; Sun 1:00-2:00  | Mon 08:00-12:00 Asia/Tokyo; Sun 01:00-02:00 Asia/Tokyo
    22-6                                       | Mon-Sun 22:00-06:00 UTC
    09:00-05:00                                | Mon-Sun 09:00-05:00 UTC
    11:00-10:00                                | Mon-Sun 11:00-10:00 UTC
    1-2, 3-4 CET, 5-6, 7-8 EET, 9-10           | Mon-Sun 01:00-02:00 CET; Mon-Sun 03:00-04:00 CET; Mon-Sun 05:00-06:00 EET; Mon-Sun 07:00-08:00 EET; Mon-Sun 09:00-10:00 EET
    08:00-18:00 +02:00                         | Mon-Sun 08:00-18:00 +02:00
    """)
    void isShownInAFormThatReadsBackTheSame(String written, String shown) {
        assertThat(AwakeHours.parse(written)).hasToString(shown).isEqualTo(AwakeHours.parse(shown));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    Mon-Fri                          | is not a time of the week
    Mo-Fri 08:00-18:00               | 'Mo' is not a day
    Mon 08:00-25:00                  | not on the clock
    Mon 08:60-10:00                  | not on the clock
    Mon 08:00-08:00                  | ends when it begins
    Mon 08:00-18:00 Europe/Berlinn   | 'Europe/Berlinn' is not a time zone
    9-5                              | write 09:00-17:00 for the day, or 09:00-05:00 to go on overnight
    Mon-Fri 10:30-6:00 CET           | write 10:30-18:00 for the day
    12-1                             | write 12:00-13:00 for the day
    Mon 8am-6pm                      | is not a time of the week
    """)
    void aMistakeIsNamed(String written, String message) {
        assertThatThrownBy(() -> AwakeHours.parse(written)).hasMessageContaining(message);
    }

    /** As long as a file may hold. The time limit only ends a parser that hangs. */
    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aHugeValueIsReadToItsEnd() {
        assertThat(AwakeHours.parse("1-2,".repeat(100_000) + "3-4 CET").spans()).hasSize(100_001);
        assertThat(AwakeHours.parse("Mon" + " ".repeat(1_000_000) + "Tue 1-2")).hasToString("Mon-Tue 01:00-02:00 UTC");
    }
}
