/**
 * KEDA's external scaler service. It decides nothing, and passes on what the scaler has counted. May use
 * {@code scaler.status}.
 */
@NullMarked
package io.wakeline.keda;

import org.jspecify.annotations.NullMarked;
