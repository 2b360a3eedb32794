package io.wakeline.hold;

/** What a revision's queue does with a request. */
public enum AdmissionResult {
    GRANTED,
    HELD,
    /** The revision has {@code max-held} requests waiting. */
    QUEUE_FULL,
    /** Held requests have used up their memory. */
    OVER_BUDGET,
    OUT_OF_SOCKETS,
    FAILING,
    /** The request must not wake the revision, and no instance is there to take it. */
    IGNORED,
    /** A member sent it, whose pod has ended since. Its connection can look like one that is only half closed. */
    CALLER_GONE,
    /** The revision or its traffic is gone, and the request may be routed again. */
    REMOVED,
    SHUTTING_DOWN
}
