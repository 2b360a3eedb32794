/**
 * The round (gather facts, decide, act) and the wake from zero. Starts no threads. May use {@code scaler.autosleep} and
 * {@code scaler.status}.
 */
@NullMarked
package io.wakeline.scaler;

import org.jspecify.annotations.NullMarked;
