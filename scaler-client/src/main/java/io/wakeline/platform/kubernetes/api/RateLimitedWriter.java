package io.wakeline.platform.kubernetes.api;

import io.github.resilience4j.core.IntervalFunction;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import io.wakeline.time.DaemonThreads;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Paces and retries writes. Each lane has a rate of its own, so nothing else ever delays a wake. Thread-safe. */
public final class RateLimitedWriter {
    /** A kind of write, with how many may be sent in a second. */
    public enum Lane {
        WAKE(200),
        RESIZE(50),
        /** A stopping interceptor must be out of every EndpointSlice within seconds. */
        SLICE(200),
        /** Events, pod annotations and the like. */
        BACKGROUND(40);

        private final int rate;

        Lane(int rate) {
            this.rate = rate;
        }
    }

    /** The API server asks for 32 s at most. A longer pause is a proxy's or a webhook's, and would stop all wakes. */
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(32);

    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(new DaemonThreads("wakeline-writes"));
    private final Map<Lane, RateLimiter> limiters = new EnumMap<>(Lane.class);

    /** For each lane that has had a 429, when its {@code Retry-After} ends, by {@link System#nanoTime}. */
    private final Map<Lane, Long> pausedUntil = new ConcurrentHashMap<>();

    /** Only what certainly changed nothing is sent again: a refused connection, or a 429. */
    private final Retry retry = Retry.of(
            "api",
            RetryConfig.<ApiClient.Reply>custom()
                    .maxAttempts(3)
                    .intervalFunction(IntervalFunction.ofExponentialRandomBackoff(100, 2))
                    .retryOnResult(reply -> reply.code() == 429)
                    .retryOnException(RateLimitedWriter::neverSent)
                    .build());

    public RateLimitedWriter() {
        for (Lane lane : Lane.values()) {
            RateLimiterConfig config = RateLimiterConfig.custom()
                    .limitForPeriod(lane.rate / 2)
                    .limitRefreshPeriod(Duration.ofMillis(500))
                    .timeoutDuration(Duration.ofSeconds(lane == Lane.BACKGROUND ? 60 : 5))
                    .build();
            limiters.put(lane, RateLimiter.of(lane.name(), config));
        }
    }

    public CompletionStage<ApiClient.Reply> send(Lane lane, Supplier<CompletionStage<ApiClient.Reply>> write) {
        return retry.executeCompletionStage(timer, () -> paced(lane, write));
    }

    private CompletionStage<ApiClient.Reply> paced(Lane lane, Supplier<CompletionStage<ApiClient.Reply>> write) {
        long now = System.nanoTime();
        long pause = pausedUntil.getOrDefault(lane, now) - now;
        if (pause > 0) {
            return after(pause, () -> paced(lane, write));
        }
        long wait = Objects.requireNonNull(limiters.get(lane)).reservePermission();
        if (wait < 0) {
            return CompletableFuture.failedFuture(new IOException("too many writes are waiting for their turn"));
        }
        return after(wait, write).thenApply(reply -> {
            if (reply.code() == 429) {
                long asked = Math.min(reply.retryAfter().toNanos(), LONGEST_PAUSE.toNanos());
                pausedUntil.merge(lane, System.nanoTime() + asked, (one, other) -> one - other > 0 ? one : other);
            }
            return reply;
        });
    }

    private CompletionStage<ApiClient.Reply> after(long nanos, Supplier<CompletionStage<ApiClient.Reply>> write) {
        return nanos == 0
                ? write.get()
                : CompletableFuture.supplyAsync(
                                write, CompletableFuture.delayedExecutor(nanos, TimeUnit.NANOSECONDS, timer))
                        .thenCompose(sent -> sent);
    }

    static boolean neverSent(Throwable failure) {
        return failure instanceof ConnectException || (failure.getCause() != null && neverSent(failure.getCause()));
    }
}
