/** Reads and writes HTTP/1 messages, for clients and instances alike. May use {@code net.fastpath}. */
@NullMarked
package io.wakeline.net.http1;

import org.jspecify.annotations.NullMarked;
