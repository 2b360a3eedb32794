package io.wakeline.exchange;

/**
 * Where a request is.
 *
 * <pre>
 * NEW -> HELD -> CONNECTING -> SENT -> RESPONDING -> UPLOADING      any phase -> ENDED
 *         ^          |          |
 *         +----------+----------+   nothing was sent, or sending it again is safe
 * </pre>
 *
 * A request that finds a free slot skips HELD, and only one that was answered before its body ended is UPLOADING.
 */
enum RequestPhase {
    NEW,
    HELD,
    CONNECTING,
    SENT,
    RESPONDING,
    UPLOADING,
    ENDED
}
