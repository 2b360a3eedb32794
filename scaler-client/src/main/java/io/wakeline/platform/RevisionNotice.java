package io.wakeline.platform;

/** Something that Wakeline did to a revision, or found, in words for its owner. */
public record RevisionNotice(Kind kind, String message) {
    /** The last three are warnings. */
    public enum Kind {
        WAKING,
        WAITING,
        RESIZING,
        SLEEPING,
        ROLLOUT,
        FAILED,
        OVERRULED,
        KEPT;

        public boolean warning() {
            return this == FAILED || this == OVERRULED || this == KEPT;
        }
    }
}
