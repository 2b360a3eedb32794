/** Turns the requests of an HTTP/1 client into exchanges. May use {@code listen.client} and {@code net.http1}. */
@NullMarked
package io.wakeline.listen.http1;

import org.jspecify.annotations.NullMarked;
