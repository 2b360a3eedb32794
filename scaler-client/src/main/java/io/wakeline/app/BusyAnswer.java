package io.wakeline.app;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import java.time.Duration;
import java.util.OptionalInt;

/**
 * What an instance's busy check found.
 *
 * @param cause such as "GET /busy answers 404", safe to log. Empty if it is idle
 * @param wasReady whether the platform knows that it has been ready, which a new leader may not have seen
 */
public record BusyAnswer(State state, String cause, boolean wasReady) {
    /** A check that takes longer is ended, and is unknown. */
    public static final Duration TIME_LIMIT = Duration.ofSeconds(5);

    public static final BusyAnswer IDLE = new BusyAnswer(State.IDLE, "", false);

    /** In rising order of how firmly each keeps an instance. */
    public enum State {
        IDLE,
        /** Its port is closed. That is unknown for a ready instance, and idle for one that is not. */
        NOT_LISTENING,
        UNKNOWN,
        BUSY
    }

    /** Whether a revision with these settings has a check. One that runs once has no work left when it is lowered. */
    public static boolean requiredBy(Settings settings) {
        return !settings.get(Keys.ONCE)
                && (settings.get(Keys.BUSY_PATH).isPresent()
                        || settings.get(Keys.BUSY_COMMAND).isPresent());
    }

    public static BusyAnswer busy(String cause) {
        return new BusyAnswer(State.BUSY, cause, false);
    }

    public static BusyAnswer unknown(String cause) {
        return new BusyAnswer(State.UNKNOWN, cause, false);
    }

    public static BusyAnswer notListening(String cause) {
        return new BusyAnswer(State.NOT_LISTENING, cause, false);
    }

    public BusyAnswer withWasReady(boolean known) {
        return new BusyAnswer(state, cause, known);
    }

    /** The answer of two checks, which is idle only if both are. */
    public BusyAnswer and(BusyAnswer other) {
        return other.state.compareTo(state) > 0 ? other : this;
    }

    /** Of a {@code busy-command}, whose ending is described as in "exits with code 2". */
    public static BusyAnswer ofCommand(OptionalInt exitCode, String ending) {
        String cause = "busy-command " + ending;
        return exitCode.equals(OptionalInt.of(1))
                ? IDLE
                : exitCode.equals(OptionalInt.of(0)) ? busy(cause) : unknown(cause);
    }
}
