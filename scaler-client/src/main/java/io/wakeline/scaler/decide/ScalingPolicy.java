package io.wakeline.scaler.decide;

import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.TargetLoad;
import io.wakeline.settings.value.AwakeHours;
import io.wakeline.settings.value.ScalingMetric;
import java.time.Instant;
import java.util.Optional;

/**
 * A revision's scaling settings, with the defaults worked out. Times are nanoseconds.
 *
 * @param limit what sets {@code maxScale}, in words
 * @param panicThreshold as a factor
 * @param learns whether {@code sleepAfter} is only the time to begin with
 */
public record ScalingPolicy(
        ScalingMetric metric,
        double target,
        int minScale,
        int maxScale,
        String limit,
        int activationScale,
        long window,
        long panicWindow,
        double panicThreshold,
        long scaleDownDelay,
        long sleepAfter,
        long progressDeadline,
        double upRate,
        double downRate,
        boolean learns,
        Optional<AwakeHours> awakeHours,
        Optional<Instant> awakeUntil) {
    private static final long SECOND = 1_000_000_000;

    public static ScalingPolicy of(Workload workload) {
        return of(workload, RolloutRole.Kind.SERVING);
    }

    public static ScalingPolicy of(Workload workload, RolloutRole.Kind kind) {
        Settings settings = workload.settings();
        int least = settings.get(Keys.MIN_SCALE);
        Optional<Integer> written = settings.get(Keys.MAX_SCALE);
        int most = workload.runsAlone()
                ? 1
                : written.orElse(Math.max(Math.max(1, least), workload.traits().firstSize()));
        long window = settings.get(Keys.WINDOW).toNanos();
        return new ScalingPolicy(
                settings.get(Keys.METRIC),
                TargetLoad.of(settings),
                (kind == RolloutRole.Kind.SERVING || kind == RolloutRole.Kind.PROVING) && !workload.runsOnce()
                        ? Math.min(least, most)
                        : 0,
                most,
                workload.runsAlone()
                        ? "its port or stop-command"
                        : written.isPresent() ? "max-scale" : "the default max-scale",
                // Nothing tells that a cluster of three databases would do with one.
                workload.traits().quirks().contains(WorkloadTraits.Quirk.UNMETERED)
                                && !settings.has(Keys.ACTIVATION_SCALE)
                        ? Math.max(1, workload.traits().firstSize())
                        : settings.get(Keys.ACTIVATION_SCALE),
                window,
                Math.max(SECOND, (long) ((double) window * settings.get(Keys.PANIC_WINDOW_PERCENTAGE) / 100)),
                settings.get(Keys.PANIC_THRESHOLD_PERCENTAGE) / 100,
                settings.get(Keys.SCALE_DOWN_DELAY).toNanos(),
                settings.get(Keys.SLEEP_AFTER).time().toNanos(),
                settings.get(Keys.PROGRESS_DEADLINE).toNanos(),
                1000,
                2,
                settings.get(Keys.SLEEP_AFTER).learned(),
                settings.get(Keys.AWAKE_HOURS),
                settings.get(Keys.AWAKE_UNTIL));
    }
}
