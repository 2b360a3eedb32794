package io.wakeline.problem;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Something wrong with what a user wrote, in words that its owner can act on.
 *
 * @param object where it is: an app, a Kubernetes object, a setting, a flag, or a file and perhaps its line
 * @param setting the object's setting that the message is about, by which its line is found
 */
public record Problem(String object, String message, Kind kind, Optional<String> setting) {
    /** Decides whether {@code wakeline check} fails, and the reason of the Kubernetes Event. */
    public enum Kind {
        ERROR,
        /** It may be meant, or may pass. */
        WARNING,
        ROUTE_CONFLICT,
        /** Both routes are served. */
        HOST_OVERLAP,
        CANNOT_START,
        /** Held requests go on waiting. */
        START_DELAYED
    }

    public Problem(String object, String message) {
        this(object, message, Kind.WARNING);
    }

    public Problem(String object, String message, Kind kind) {
        this(object, message, kind, Optional.empty());
    }

    /** Those of {@code now} that were not there {@code before}, so that a lasting problem is logged once. */
    public static List<Problem> added(Collection<Problem> before, Collection<Problem> now) {
        Set<Problem> known = new HashSet<>(before);
        return now.stream().filter(problem -> !known.contains(problem)).toList();
    }

    public boolean isError() {
        return kind == Kind.ERROR || kind == Kind.ROUTE_CONFLICT || kind == Kind.CANNOT_START;
    }

    /** As it is logged and printed. */
    @Override
    public String toString() {
        return object + ": " + message;
    }
}
