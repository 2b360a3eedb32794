/** Metrics, logs and traces. May use {@code exchange}, {@code interceptor} and {@code config}. */
@NullMarked
package io.wakeline.observe;

import org.jspecify.annotations.NullMarked;
