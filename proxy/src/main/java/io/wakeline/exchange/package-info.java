/**
 * One request from arrival to outcome, whatever protocol carries it: deadlines and retries. Touches no socket. May use
 * {@code exchange.reply}.
 */
@NullMarked
package io.wakeline.exchange;

import org.jspecify.annotations.NullMarked;
