/** Where a decision's facts come from. May use {@code scaler.collect} and {@code scaler.decide}. */
@NullMarked
package io.wakeline.scaler.source;

import org.jspecify.annotations.NullMarked;
