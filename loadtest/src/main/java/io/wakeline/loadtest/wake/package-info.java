/** The benchmark of what Wakeline adds to a cold start. May use {@code harness}. */
@NullMarked
package io.wakeline.loadtest.wake;

import org.jspecify.annotations.NullMarked;
