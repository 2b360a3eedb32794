package io.wakeline.platform;

/** Something that Wakeline did to a revision, or found, in words for its owner. */
public record RevisionNotice(Kind kind, String message) {
    /** The last two are warnings. */
    public enum Kind {
        WAKING,
        RESIZING,
        SLEEPING,
        ROLLOUT,
        FAILED,
        OVERRULED;

        public boolean warning() {
            return this == FAILED || this == OVERRULED;
        }
    }
}
