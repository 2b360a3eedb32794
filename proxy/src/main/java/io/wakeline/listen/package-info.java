/**
 * The traffic ports: accepts connections and detects their protocol. May use {@code listen.http1},
 * {@code listen.http2} and {@code tls}.
 */
@NullMarked
package io.wakeline.listen;

import org.jspecify.annotations.NullMarked;
