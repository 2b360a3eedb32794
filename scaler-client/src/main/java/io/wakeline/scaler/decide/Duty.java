package io.wakeline.scaler.decide;

import java.util.Optional;

/**
 * What is asked of a revision's size, beside its own load.
 *
 * @param needed for one that is proving itself, the instances that the load it would take over asks for. With 0 it is
 *     not started for that
 * @param keptUp why it must be awake even with no request
 */
public record Duty(RolloutRole role, int needed, Optional<String> keptUp) {
    public static final Duty SOLE = new Duty(RolloutRole.SOLE, 0, Optional.empty());
}
