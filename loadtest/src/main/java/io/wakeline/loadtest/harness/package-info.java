/** What the load tests share: processes that are always cleaned up, a Wakeline, and figures. May use {@code app}. */
@NullMarked
package io.wakeline.loadtest.harness;

import org.jspecify.annotations.NullMarked;
