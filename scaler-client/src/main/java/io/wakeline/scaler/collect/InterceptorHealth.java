package io.wakeline.scaler.collect;

/** How an interceptor is doing, as the collector sees it. */
public record InterceptorHealth(String name, State state) {
    /** As users see it. */
    public enum State {
        HEALTHY,
        DRAINING,
        SKIPPED
    }
}
