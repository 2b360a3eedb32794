/**
 * Learns each app's idle gaps for {@code sleep-after: auto}. May use {@code scaler.collect} and {@code scaler.rollout}.
 */
@NullMarked
package io.wakeline.scaler.autosleep;

import org.jspecify.annotations.NullMarked;
