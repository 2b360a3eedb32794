package io.wakeline.admin;

import io.wakeline.scaler.status.Overview;
import io.wakeline.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The leader's overview, for the scrapes of an interceptor that does not lead. However many there are, it asks once in
 * five seconds, and it answers even if the leader does not. Thread-safe.
 */
public final class LeaderOverviewCache {
    private static final Overview UNKNOWN = new Overview(List.of(), List.of(), false);
    private static final long MAX_AGE_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** Well within the 10 s that Prometheus gives a scrape. */
    private static final long TIMEOUT_SECONDS = 5;

    private final Supplier<CompletionStage<Overview>> source;
    private final Clock clock;
    private @Nullable CompletionStage<Overview> cached;
    private long askedAt;

    public LeaderOverviewCache(Supplier<CompletionStage<Overview>> source, Clock clock) {
        this.source = source;
        this.clock = clock;
    }

    public synchronized CompletionStage<Overview> get() {
        if (cached == null || clock.nanos() - askedAt >= MAX_AGE_NANOS) {
            askedAt = clock.nanos();
            cached = CompletableFuture.completedFuture(source)
                    .thenCompose(Supplier::get)
                    .orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
                    .exceptionally(unanswered -> UNKNOWN);
        }
        return cached;
    }
}
