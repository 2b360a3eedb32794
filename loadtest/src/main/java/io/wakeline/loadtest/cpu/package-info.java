/**
 * The side-by-side benchmark of requests for each CPU second. A scenario is a load that every
 * proxy gets. May use {@code harness}.
 */
@NullMarked
package io.wakeline.loadtest.cpu;

import org.jspecify.annotations.NullMarked;
