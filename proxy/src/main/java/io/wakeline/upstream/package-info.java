/**
 * Connections to instances, pooled for each event loop. May use {@code exchange.side}, {@code net.http1} and
 * {@code net.http2}.
 */
@NullMarked
package io.wakeline.upstream;

import org.jspecify.annotations.NullMarked;
