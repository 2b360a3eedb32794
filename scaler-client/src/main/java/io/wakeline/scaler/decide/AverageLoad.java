package io.wakeline.scaler.decide;

/** A revision's load in its own metric, averaged over the stable window and over the panic window. */
public record AverageLoad(double stable, double panic) {
    public static final AverageLoad NONE = new AverageLoad(0, 0);
}
