package io.wakeline.scaler.decide;

import java.util.Optional;

/**
 * What the scaler has not seen, in words. Unknown is not zero: each of these forbids lowering and allows raising.
 *
 * @param now why it cannot vouch for the present, which forbids any lowering
 * @param past why the window's load is only a lower bound, which forbids a scale-in but not a sleep
 */
public record MissingData(Optional<String> now, Optional<String> past) {
    public static final MissingData NONE = new MissingData(Optional.empty(), Optional.empty());
}
