/** What HTTP/1 and HTTP/2 client connections share. May use {@code exchange} and {@code net.fastpath}. */
@NullMarked
package io.wakeline.listen.client;

import org.jspecify.annotations.NullMarked;
