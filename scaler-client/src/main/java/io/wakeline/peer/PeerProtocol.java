package io.wakeline.peer;

/**
 * The HTTP side of the calls between interceptors. A release may add fields to a message; any other change needs a new
 * version in the path, served beside this one.
 */
final class PeerProtocol {
    static final String SYNC = "/v1/sync";
    static final String LEND = "/v1/lend";
    static final String OVERVIEW = "/v1/overview";
    static final String ACTIVITY = "/v1/activity";
    static final String WAKE_NOTICE = "/v1/knock";
    static final String PORTS = "/v1/ports";
    static final String SIGNATURE = "Wakeline-Signature";

    /** A report on 10,000 busy revisions takes about 2 MiB. */
    static final int MAX_BYTES = 16 << 20;

    private PeerProtocol() {}
}
