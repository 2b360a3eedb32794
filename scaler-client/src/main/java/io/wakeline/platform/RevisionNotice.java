package io.wakeline.platform;

/** Something that Wakeline did to a revision, or found, in words for its owner. */
public record RevisionNotice(Kind kind, String message) {
    /** The last four are warnings. */
    public enum Kind {
        WAKING,
        WAITING,
        RESIZING,
        SLEEPING,
        PAUSING,
        ROLLOUT,
        ORDER,
        FAILED,
        OVERRULED,
        KEPT,
        QUEUE_UNKNOWN;

        public boolean warning() {
            return this == FAILED || this == OVERRULED || this == KEPT || this == QUEUE_UNKNOWN;
        }
    }
}
