/** Passes bytes between two sockets, unread. May use {@code net} and {@code net.fastpath}. */
@NullMarked
package io.wakeline.net.tcp;

import org.jspecify.annotations.NullMarked;
