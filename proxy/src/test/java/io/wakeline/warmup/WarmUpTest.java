package io.wakeline.warmup;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class WarmUpTest {
    @Test
    void itEndsOnceRealLoadHasArrivedAndLeavesNoThread() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Iterator<Boolean> real = List.of(false, true).iterator();

        int answered = WarmUp.inBackground(Duration.ofDays(1), real::next).join();

        assertThat(answered).isPositive();
        assertThat(real).isExhausted();
        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("wakeline-"))
                .allMatch(before::contains));
    }

    @Test
    void itEndsWhenItsTimeIsUp() {
        assertThat(WarmUp.inBackground(Duration.ofNanos(1), () -> false).join()).isZero();
    }

    @Test
    void aFailureHoldsNothingUp() {
        assertThat(WarmUp.inBackground(Duration.ofDays(1), () -> {
                            throw new IllegalStateException("on purpose");
                        })
                        .join())
                .isZero();
    }
}
