/**
 * How interceptors share the slots of a revision that has {@code max-concurrency}. Starts no threads. May use
 * {@code app}.
 */
@NullMarked
package io.wakeline.slots;

import org.jspecify.annotations.NullMarked;
