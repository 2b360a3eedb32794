/**
 * Connections to instances, pooled for each event loop. May use {@code exchange.side}, {@code net.http1},
 * {@code net.http2} and {@code tls}.
 */
@NullMarked
package io.wakeline.upstream;

import org.jspecify.annotations.NullMarked;
