package io.wakeline.exchange;

import io.wakeline.app.RevisionId;
import io.wakeline.exchange.reply.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * One request that has ended. Times are nanoseconds, and 0 for a step that it never took.
 *
 * @param instance empty if it reached none
 * @param ignored whether it was one of those that do not keep their revision awake
 * @param holdBegan since its arrival
 * @param response from its being sent to the start of the response
 */
public record CompletedRequest(
        @Nullable RevisionId revision,
        String instance,
        Outcome outcome,
        int status,
        boolean ignored,
        long total,
        long holdBegan,
        long held,
        long connect,
        long response) {}
