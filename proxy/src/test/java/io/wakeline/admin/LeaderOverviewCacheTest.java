package io.wakeline.admin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.scaler.status.Overview;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LeaderOverviewCacheTest {
    private long now;
    private int asked;

    @Test
    void scrapesShareOneCallForFiveSecondsAndAFailedOneLeavesTheFiguresUnknown() {
        LeaderOverviewCache shared = new LeaderOverviewCache(
                () -> ++asked == 1
                        ? CompletableFuture.completedFuture(new Overview(List.of(), List.of(), true))
                        : CompletableFuture.failedFuture(new IOException("no answer")),
                () -> now);

        for (; now < SECONDS.toNanos(5); now += SECONDS.toNanos(1)) {
            assertThat(shared.get().toCompletableFuture().join().leading()).isTrue();
        }

        assertThat(shared.get().toCompletableFuture().join().leading()).isFalse();
        assertThat(asked).isEqualTo(2);
    }
}
