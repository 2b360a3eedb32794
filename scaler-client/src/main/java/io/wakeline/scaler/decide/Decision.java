package io.wakeline.scaler.decide;

import java.util.OptionalInt;

/**
 * The size that a revision should have, and why, in words for its operator.
 *
 * @param size empty when it cannot be known, and the revision is then left as it is
 */
public record Decision(OptionalInt size, String reason) {
    static Decision of(int size, String reason) {
        return new Decision(OptionalInt.of(size), reason);
    }

    static Decision unknown(String reason) {
        return new Decision(OptionalInt.empty(), reason);
    }
}
