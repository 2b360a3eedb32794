/** Turns the streams of an HTTP/2 client into exchanges. May use {@code listen.client} and {@code net.http2}. */
@NullMarked
package io.wakeline.listen.http2;

import org.jspecify.annotations.NullMarked;
