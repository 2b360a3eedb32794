/** Calls to the API server, watches, the Lease and ConfigMaps. May use {@code state} and {@code view} beside it. */
@NullMarked
package io.wakeline.platform.kubernetes.api;

import org.jspecify.annotations.NullMarked;
