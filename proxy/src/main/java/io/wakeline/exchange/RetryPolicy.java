package io.wakeline.exchange;

import io.wakeline.exchange.head.RequestHead;

/** Decides whether a request that has reached an instance may be sent again. */
final class RetryPolicy {
    private static final int MAX_REFUSALS = 10;

    private boolean repeated;
    private int refusals;

    /** After a connection broke with no answer, a request that is harmless to repeat gets one more try. */
    boolean afterFailure(RequestHead request) {
        boolean again = !repeated && request.repeatable();
        repeated |= again;
        return again;
    }

    /** An HTTP/2 instance has said that it did not process the request. */
    boolean afterRefusal(RequestBodyBuffer body) {
        return body.replayable() && ++refusals <= MAX_REFUSALS;
    }

    /** The repeat must not meet another stale connection from the pool. */
    boolean repeating() {
        return repeated;
    }
}
