package io.wakeline.settings.value;

/** Who sets a Deployment's replicas. */
public enum ScaledBy {
    WAKELINE,
    KEDA
}
