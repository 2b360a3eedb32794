/** Metrics, logs and traces. May use {@code exchange} and {@code interceptor}. */
@NullMarked
package io.wakeline.observe;

import org.jspecify.annotations.NullMarked;
