/** HTTP/2 connections and streams, for clients and instances alike. May use {@code net.fastpath}. */
@NullMarked
package io.wakeline.net.http2;

import org.jspecify.annotations.NullMarked;
