package io.wakeline.scaler.decide;

/**
 * An instance whose busy check has not said that it is idle.
 *
 * @param cause empty until it has answered
 * @param nanos how long it has been in this state
 */
public record KeptInstance(String id, State state, String cause, long nanos) {
    /** Each keeps the instance. */
    public enum State {
        BUSY,
        UNKNOWN,
        /** It has not been asked, or its first check is still under way. */
        UNANSWERED
    }

    String describe() {
        String time = ReasonFormat.roughly(nanos);
        return switch (state) {
            case BUSY -> "instance " + id + " has been busy for " + time + " (" + cause + ")";
            case UNKNOWN -> "the busy check of instance " + id + " has been unknown for " + time + " (" + cause + ")";
            case UNANSWERED ->
                "the busy check of instance " + id + " has been unknown for " + time + " (no answer yet)";
        };
    }
}
