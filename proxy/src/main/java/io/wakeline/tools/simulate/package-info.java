/**
 * {@code wakeline simulate}: replays a trace of requests through the policy that decides when to sleep. May use
 * {@code scaler.autosleep} and {@code tools.status}.
 */
@NullMarked
package io.wakeline.tools.simulate;

import org.jspecify.annotations.NullMarked;
