package io.wakeline.hold;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.TargetLoad;
import io.wakeline.settings.value.Protocol;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The settings that every request reads, unpacked once. Times are nanoseconds. */
public record RequestLimits(
        long timeout,
        long holdTimeout,
        long idleTimeout,
        long tcpIdleTimeout,
        long maxDuration,
        int maxHeld,
        int maxConcurrency,
        int slowStartLimit,
        Protocol protocol,
        boolean reuseConnections,
        boolean stripPrefix,
        long waitingPage,
        @Nullable IgnoredRequests ignoredRequests) {
    /** A time limit that is off: 73 years, so that adding it to a clock reading still compares correctly. */
    public static final long NEVER = Long.MAX_VALUE / 4;

    public static RequestLimits of(Settings settings) {
        return new RequestLimits(
                settings.get(Keys.TIMEOUT).toNanos(),
                settings.get(Keys.HOLD_TIMEOUT).map(Duration::toNanos).orElse(NEVER),
                settings.get(Keys.IDLE_TIMEOUT).map(Duration::toNanos).orElse(NEVER),
                settings.over(Keys.TCP_DEFAULTS)
                        .get(Keys.IDLE_TIMEOUT)
                        .map(Duration::toNanos)
                        .orElse(NEVER),
                settings.get(Keys.MAX_DURATION).map(Duration::toNanos).orElse(NEVER),
                settings.get(Keys.MAX_HELD),
                settings.get(Keys.MAX_CONCURRENCY).orElse(Integer.MAX_VALUE),
                (int) Math.ceil(TargetLoad.of(settings)),
                settings.get(Keys.PROTOCOL),
                settings.get(Keys.REUSE_CONNECTIONS),
                settings.get(Keys.STRIP_PREFIX),
                waitingPage(settings).map(Duration::toNanos).orElse(NEVER),
                IgnoredRequests.of(settings));
    }

    private static Optional<Duration> waitingPage(Settings settings) {
        return settings.has(Keys.WAITING_PAGE)
                ? settings.get(Keys.WAITING_PAGE)
                : settings.get(Keys.WAITING_PAGE_TEMPLATE).map(page -> Duration.ofSeconds(1));
    }
}
