package io.wakeline.settings.value;

/** What a revision's load is measured in. */
public enum ScalingMetric {
    CONCURRENCY,
    RPS
}
