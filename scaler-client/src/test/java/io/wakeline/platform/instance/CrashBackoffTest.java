package io.wakeline.platform.instance;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CrashBackoffTest {
    private final CrashBackoff crashes = new CrashBackoff();

    @Test
    void thePauseDoublesUpToHalfAMinute() {
        long[] pauses = LongStream.range(0, 100).map(i -> crash(0)).toArray();

        assertThat(pauses)
                .startsWith(100, 200, 400, 800, 1600, 3200, 6400, 12_800, 25_600, 30_000)
                .endsWith(30_000);
    }

    @Test
    void onlyALastingRunEndsTheRow() {
        crash(0);
        crash(0);
        crashes.becameReady();
        assertThat(crash(9)).isEqualTo(400);
        assertThat(crashes.obstacle()).isPresent();

        crashes.becameReady();
        assertThat(crash(10)).isEqualTo(100);
        assertThat(crashes.obstacle()).isEmpty();
    }

    @Test
    void aCommandThatIsFoundAtLastIsNoLongerCalledMissing() {
        crashes.failed(InstanceFailure.exit(127, false), Duration.ZERO);
        crashes.started();
        crashes.failed(InstanceFailure.exit(127, false), Duration.ZERO);
        crashes.started();
        assertThat(crashes.obstacle()).isPresent();

        assertThat(crash(0)).isEqualTo(100);
        assertThat(crashes.obstacle()).isEmpty();
    }

    private long crash(int readySeconds) {
        return crashes.failed(InstanceFailure.exit(1, readySeconds > 0), Duration.ofSeconds(readySeconds))
                .toMillis();
    }
}
