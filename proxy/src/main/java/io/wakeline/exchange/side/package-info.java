/**
 * An exchange's two ends, the client's and the instance's, as each protocol provides them. May use
 * {@code exchange.head}.
 */
@NullMarked
package io.wakeline.exchange.side;

import org.jspecify.annotations.NullMarked;
