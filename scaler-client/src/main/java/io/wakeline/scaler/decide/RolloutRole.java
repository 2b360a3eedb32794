package io.wakeline.scaler.decide;

/**
 * What a revision is for, within its app.
 *
 * @param weight its relative share of the app's traffic
 * @param standby whether it takes the requests that a revision with traffic turns out to be unable to serve
 * @param failed whether it is passed over because it could not start
 * @param why it is not simply serving; empty if it is
 */
public record RolloutRole(Kind kind, int weight, boolean standby, boolean failed, String why) {
    public static final RolloutRole SOLE = new RolloutRole(Kind.SERVING, 1, false, false, "");

    /** Only a serving or a proving revision is held up by its {@code min-scale}. */
    public enum Kind {
        /** Started, with or without traffic, to show that it can. */
        PROVING,
        SERVING,
        /** Reached only by its preview hosts. */
        PREVIEW,
        /** Finishes its requests and goes to zero. */
        RETIRED
    }
}
