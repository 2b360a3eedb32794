package io.wakeline.probe;

import java.util.Map;

/**
 * How a probe ended.
 *
 * @param status the final HTTP status, or 0 if none came
 * @param headers the first value of each header and trailer, by its name in lower case
 * @param body the start of the body, if the probe reads one. It is longer than the limit if the body is
 */
public record ProbeResult(Outcome outcome, int status, Map<String, String> headers, String body) {
    /** A gRPC message that holds {@code status: SERVING}. */
    static final String SERVING = "\0\0\0\0\2\10\1";

    /** How far the probe got. */
    public enum Outcome {
        /** Nothing listens. */
        REFUSED,
        /** Connecting failed otherwise: the app may be too busy to accept, or we may have no socket. */
        UNREACHABLE,
        /** It accepted, and then hung up, stayed silent or spoke another protocol. */
        NO_ANSWER,
        /** It reset the HTTP/2 stream, as some gRPC servers do with any GET. */
        RESET,
        /** It sent a status, and then headers that are invalid, too long or cut off, or a body that is invalid. */
        MALFORMED,
        /** It answered or, for TCP, accepted. */
        ANSWERED
    }

    static ProbeResult of(Outcome outcome) {
        return new ProbeResult(outcome, 0, Map.of(), "");
    }

    public boolean connected() {
        return outcome != Outcome.REFUSED && outcome != Outcome.UNREACHABLE;
    }

    public boolean grpcServing() {
        return body.equals(SERVING);
    }
}
