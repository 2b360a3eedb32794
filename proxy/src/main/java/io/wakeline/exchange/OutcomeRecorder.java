package io.wakeline.exchange;

import io.wakeline.exchange.reply.Outcome;
import io.wakeline.hold.RevisionQueue;
import org.jspecify.annotations.Nullable;

/** Is called for every request once, when it ends, on its event loop. */
@FunctionalInterface
public interface OutcomeRecorder {
    /**
     * Records one request.
     *
     * @param queue null if it reached no revision
     * @param status 0 if no response began
     * @param heldNanos 0 if it was never held
     */
    void record(@Nullable RevisionQueue queue, Outcome outcome, int status, long nanos, long heldNanos);
}
