/**
 * A request's head in the form that all protocols share, and the rewriting of headers in both directions. May use
 * {@code hold}, {@code net} and {@code route}.
 */
@NullMarked
package io.wakeline.exchange.head;

import org.jspecify.annotations.NullMarked;
