/**
 * The traffic ports: accepts connections and detects their protocol. May use {@code listen.http1} and
 * {@code listen.http2}.
 */
@NullMarked
package io.wakeline.listen;

import org.jspecify.annotations.NullMarked;
