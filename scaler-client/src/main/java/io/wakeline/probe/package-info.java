/** Probes an address over TCP, HTTP or gRPC, for every platform. Uses no other package. */
@NullMarked
package io.wakeline.probe;

import org.jspecify.annotations.NullMarked;
