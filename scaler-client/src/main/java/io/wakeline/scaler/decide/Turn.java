package io.wakeline.scaler.decide;

import java.util.Optional;

/**
 * What a revision's {@code exclusive} name asks of it in this round, in words.
 *
 * @param waitsFor why it must not be woken
 * @param yieldsTo why it must stop, or run its {@code pause-command}, whatever wants it awake
 */
public record Turn(Optional<String> waitsFor, Optional<String> yieldsTo) {
    public static final Turn FREE = new Turn(Optional.empty(), Optional.empty());
}
