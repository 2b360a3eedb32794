package io.wakeline.settings.value;

/** How a local revision replaces another. */
public enum ReplacementStrategy {
    OVERLAP,
    RECREATE
}
