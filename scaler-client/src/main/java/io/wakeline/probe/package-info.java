/** Probes an address over TCP, HTTP or gRPC, for every platform, and asks {@code busy-path}. May use {@code app}. */
@NullMarked
package io.wakeline.probe;

import org.jspecify.annotations.NullMarked;
