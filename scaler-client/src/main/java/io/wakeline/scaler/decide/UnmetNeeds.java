package io.wakeline.scaler.decide;

import java.util.List;
import java.util.Optional;

/**
 * The apps that a revision needs and that are not ready.
 *
 * @param failure why one of them will not be
 * @param waitedNanos for how long they have kept it from waking
 */
public record UnmetNeeds(List<String> apps, Optional<String> failure, long waitedNanos) {}
