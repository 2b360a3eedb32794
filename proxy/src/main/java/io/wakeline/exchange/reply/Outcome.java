package io.wakeline.exchange.reply;

import java.util.Locale;

/** How a request ended. The label is the {@code Wakeline-Outcome} header and the metric tag. */
public enum Outcome {
    SERVED(0),
    IGNORED(503),
    WAITING_PAGE(503),
    NO_ROUTE(404),
    BAD_REQUEST(400),
    QUEUE_FULL(503),
    REVISION_FAILING(503),
    HOLD_TIMEOUT(504),
    TIMEOUT(504),
    UPSTREAM_FAILED(502),
    SHUTTING_DOWN(503),
    STREAM_CUT(0),
    CLIENT_LEFT(0);

    private final int status;
    private final String label = name().toLowerCase(Locale.ROOT).replace('_', '-');

    Outcome(int status) {
        this.status = status;
    }

    public String label() {
        return label;
    }

    /** Wakeline's own answer for this outcome. The detail must reveal no address, image or command. */
    public LocalReply because(String detail) {
        return new LocalReply(this, status, detail);
    }
}
