package io.wakeline.listen.client;

import io.wakeline.exchange.reply.LocalReply;

/** A request that is turned down for its form, before it is routed. */
public final class MalformedRequest extends Exception {
    private final int status;

    public MalformedRequest(int status, String detail) {
        super(detail, null, false, false);
        this.status = status;
    }

    public static MalformedRequest lineTooLong() {
        return new MalformedRequest(414, "the request line is longer than 16 KiB");
    }

    public static MalformedRequest headersTooLarge() {
        return new MalformedRequest(431, "the headers take more than 64 KiB or 200 fields");
    }

    public LocalReply reply() {
        return LocalReply.badRequest(status, String.valueOf(getMessage()));
    }
}
