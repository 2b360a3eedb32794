/** Calls between interceptors, on Vert.x and Jackson. May use {@code file}, {@code scaler.status} and {@code slots}. */
@NullMarked
package io.wakeline.peer;

import org.jspecify.annotations.NullMarked;
