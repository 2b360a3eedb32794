package io.wakeline.scaler.decide;

import java.util.List;
import java.util.Optional;

/**
 * What an environment should do, and why.
 *
 * @param cause what wants it awake, apart from requests
 * @param waitingFor the members that it has yet to see ready, in words
 * @param members in the order of their facts
 */
public record EnvironmentDecision(
        Kind kind, String reason, Optional<String> cause, Optional<String> waitingFor, List<Decision> members) {

    /** What it asks of the members. */
    public enum Kind {
        /** Each is to be at its size. */
        AWAKE,
        /** It is idle, but something forbids a sleep. Each stays as it is. */
        KEEP,
        /** Each stays as it is until the Services can hold connections for it. */
        PREPARE,
        SLEEP
    }
}
