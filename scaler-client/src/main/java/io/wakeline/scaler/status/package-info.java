/**
 * What the scaler did and why, for status, the log and Events. May use {@code scaler.collect} and
 * {@code scaler.rollout}.
 */
@NullMarked
package io.wakeline.scaler.status;

import org.jspecify.annotations.NullMarked;
