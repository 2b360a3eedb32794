/** What a held request costs in memory. It may use {@code harness}. */
@NullMarked
package io.wakeline.loadtest.memory;

import org.jspecify.annotations.NullMarked;
