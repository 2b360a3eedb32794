package io.wakeline.scaler.collect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadWindowTest {
    private static final long SECOND = 1_000_000_000;

    /** A monotonic clock may wrap around, and this one does. */
    private static final long BEGAN = Long.MAX_VALUE - 3 * SECOND;

    private final LoadWindow window = new LoadWindow(BEGAN);

    /** A history is a list of {@code level@second}: the load that held up to that second. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            young, over its own age  | 10@1 20@2            | 60  | 60  | 15
            but at least one bucket  | 10@0.1               | 60  | 60  | 1
            watched zeroes count     | 10@1 0@10            | 60  | 60  | 1
            full                     | 60@1 0@60            | 60  | 60  | 1
            the oldest second leaves | 60@1 0@61            | 60  | 60  | 0
            and does so gradually    | 60@1 0@60.5          | 60  | 60  | 0.5
            the panic window         | 1@54 7@60            | 60  | 6   | 7
            short rounds weigh less  | 1@0.9 11@1           | 60  | 60  | 2
            two rounds at one moment | 1@1 99@1 1@2         | 60  | 60  | 1
            a part of a second       | 9@1 3@2 0@3          | 1.5 | 1.5 | 1
            a long pause             | 99@5 2@1000000.5     | 60  | 60  | 2
            """)
    void loadIsAveragedOverTime(String story, String history, double kept, double span, double average) {
        for (String step : history.split(" ", -1)) {
            String[] parts = step.split("@", -1);
            window.add(Double.parseDouble(parts[0]), BEGAN + nanos(Double.parseDouble(parts[1])), nanos(kept));
        }

        assertThat(window.average(nanos(span))).isCloseTo(average, within(1e-9));
    }

    @Test
    void anEmptyWindowHasNoLoad() {
        assertThat(window.average(60 * SECOND)).isZero();
    }

    @Test
    void aShorterWindowKeepsTheNewestSeconds() {
        for (int second = 1; second <= 100; second++) {
            window.add(second, BEGAN + second * SECOND, (second < 100 ? 60 : 3) * SECOND);
        }

        assertThat(window.average(3 * SECOND)).isCloseTo(99, within(1e-9));
    }

    @Test
    void aLongerWindowInventsNoLoad() {
        window.add(6, BEGAN + nanos(100), 3 * SECOND);
        window.add(6, BEGAN + nanos(101), 60 * SECOND);

        assertThat(window.average(3 * SECOND)).isCloseTo(6, within(1e-9));
        assertThat(window.average(60 * SECOND))
                .as("the five seconds kept, and one more")
                .isCloseTo(0.6, within(1e-9));
    }

    /** A residue would keep activation-scale in force, or add an instance to a load that is exactly on target. */
    @Test
    void daysOfHeavyUnevenLoadLeaveNoResidue() {
        Random random = new Random(1);
        long now = BEGAN;
        for (double level : new double[] {0, 3}) {
            for (int round = 0; round < 500_000; round++) {
                now += random.nextLong(2 * SECOND);
                window.add(random.nextDouble(1e5), now, 60 * SECOND);
            }
            for (long end = now + 61 * SECOND; now - end < 0; ) {
                now += random.nextLong(SECOND);
                window.add(level, now, 60 * SECOND);
            }
            assertThat(window.average(60 * SECOND)).isCloseTo(level, within(level * 1e-8));
        }
    }

    private static long nanos(double seconds) {
        return Math.round(seconds * SECOND);
    }
}
