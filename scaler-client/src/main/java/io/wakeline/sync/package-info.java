/** The orders that the scaler sends to an interceptor, and the reports that it gets back. May use {@code app}. */
@NullMarked
package io.wakeline.sync;

import org.jspecify.annotations.NullMarked;
