package io.wakeline.settings;

import io.wakeline.settings.value.ScalingMetric;

/** The load that one instance should carry. */
public final class TargetLoad {
    private TargetLoad() {}

    public static double of(Settings settings) {
        return settings.get(Keys.TARGET)
                .orElseGet(() -> settings.get(Keys.METRIC) == ScalingMetric.RPS
                        ? 140
                        : settings.get(Keys.MAX_CONCURRENCY)
                                .map(cap -> Math.max(1, cap * 70.0 / 100))
                                .orElse(70.0));
    }
}
