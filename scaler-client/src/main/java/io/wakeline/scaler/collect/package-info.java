/**
 * Gathers counts from every interceptor, and knows what is missing from them. Starts no threads. May use {@code sync}.
 */
@NullMarked
package io.wakeline.scaler.collect;

import org.jspecify.annotations.NullMarked;
