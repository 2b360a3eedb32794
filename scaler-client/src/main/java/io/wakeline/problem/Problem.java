package io.wakeline.problem;

/** Something wrong with one object that a user wrote, in words that its owner can act on. */
public record Problem(String object, String message, Kind kind) {
    /** Those that some reader treats apart. */
    public enum Kind {
        ROUTE_CONFLICT,
        /** Both routes are served. */
        HOST_OVERLAP,
        CYCLE,
        OTHER
    }

    public Problem(String object, String message) {
        this(object, message, Kind.OTHER);
    }
}
