/** Gatling simulations, each with the command that sets up its apps. May use {@code harness}. */
@NullMarked
package io.wakeline.loadtest.simulation;

import org.jspecify.annotations.NullMarked;
