package io.wakeline.platform.kubernetes.events;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EventRateLimiterTest {
    private final EventRateLimiter rate = new EventRateLimiter();

    @Test
    void aFloodGetsTwelveAndThenOneAMinuteAndTakesNothingFromOthers() {
        assertThat(allowed("noisy", 0)).isEqualTo(12);
        assertThat(allowed("noisy", 59)).isZero();
        assertThat(allowed("quiet", 59)).isEqualTo(12);
        assertThat(allowed("noisy", 60)).isEqualTo(1);
        assertThat(allowed("noisy", 3600)).isEqualTo(12);
    }

    private long allowed(String key, int second) {
        long now = TimeUnit.SECONDS.toNanos(second);
        rate.prune(now);
        return IntStream.range(0, 100).filter(i -> rate.allows(key, now)).count();
    }
}
