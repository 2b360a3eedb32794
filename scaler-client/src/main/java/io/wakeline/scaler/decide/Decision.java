package io.wakeline.scaler.decide;

import java.util.OptionalInt;

/**
 * The size that a revision should have, and why, in words for its operator.
 *
 * @param size empty when it cannot be known, and the revision is then left as it is
 * @param waitsFor what keeps it from being woken
 * @param asksBusy whether it rests on the busy checks, which run only for as long as one does
 * @param needFailed whether it is at zero because an app that it needs has failed
 * @param pauses whether a size of zero keeps a paused instance
 */
public record Decision(
        OptionalInt size, String reason, Wait waitsFor, boolean asksBusy, boolean needFailed, boolean pauses) {
    /** What a revision that is wanted stays at zero for. */
    public enum Wait {
        NOTHING,
        NEEDS,
        TURN
    }

    public static Decision of(int size, String reason) {
        return new Decision(OptionalInt.of(size), reason, Wait.NOTHING, false, false, false);
    }

    public static Decision unknown(String reason) {
        return new Decision(OptionalInt.empty(), reason, Wait.NOTHING, false, false, false);
    }

    static Decision waiting(Wait cause, String reason) {
        return new Decision(OptionalInt.of(0), reason, cause, false, false, false);
    }

    /** Whether it would be woken, if it could be. */
    public boolean waits() {
        return waitsFor != Wait.NOTHING;
    }

    Decision because(String other) {
        return new Decision(size, other, waitsFor, asksBusy, needFailed, pauses);
    }

    Decision askingBusy() {
        return new Decision(size, reason, waitsFor, true, needFailed, pauses);
    }

    Decision pausing(boolean keeps) {
        return new Decision(size, reason, waitsFor, asksBusy, needFailed, keeps);
    }
}
