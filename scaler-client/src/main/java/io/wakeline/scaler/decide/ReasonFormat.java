package io.wakeline.scaler.decide;

import io.wakeline.settings.value.Durations;
import io.wakeline.settings.value.ScalingMetric;
import java.time.Duration;

/** Figures as they appear in reasons. No {@code String.format}: a round words ten thousand of them. */
final class ReasonFormat {
    private ReasonFormat() {}

    static String load(ScalingPolicy policy, double load) {
        double target = policy.target();
        long tenths = Math.round(load * 10);
        return tenths / 10 + "." + tenths % 10
                + (policy.metric() == ScalingMetric.RPS ? " requests a second" : " in flight")
                + ", target "
                + (target == Math.rint(target) ? Long.toString((long) target) : Double.toString(target));
    }

    static String time(long nanos) {
        return Durations.show(Duration.ofNanos(nanos));
    }

    static String roughly(long nanos) {
        return Durations.show(Duration.ofSeconds(Math.max(0, nanos) / 1_000_000_000));
    }
}
