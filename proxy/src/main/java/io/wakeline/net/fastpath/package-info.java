/** The request path's short cuts, and every use of Netty's internals. May use {@code net}. */
@NullMarked
package io.wakeline.net.fastpath;

import org.jspecify.annotations.NullMarked;
