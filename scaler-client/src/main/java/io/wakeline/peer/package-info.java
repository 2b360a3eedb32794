/** Calls between interceptors, on Vert.x. May use {@code file}, {@code scaler.status} and {@code slots}. */
@NullMarked
package io.wakeline.peer;

import org.jspecify.annotations.NullMarked;
