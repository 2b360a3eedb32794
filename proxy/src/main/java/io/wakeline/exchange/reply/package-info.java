/** How requests end, and the responses that Wakeline writes itself. May use {@code exchange.side}. */
@NullMarked
package io.wakeline.exchange.reply;

import org.jspecify.annotations.NullMarked;
