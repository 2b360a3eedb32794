/** The client's end of a connection that is passed on as bytes. May use {@code listen.client} and {@code net.tcp}. */
@NullMarked
package io.wakeline.listen.tcp;

import org.jspecify.annotations.NullMarked;
