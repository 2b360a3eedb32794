/** The read-only admin port, on Vert.x. May use {@code observe} and {@code peer}. */
@NullMarked
package io.wakeline.admin;

import org.jspecify.annotations.NullMarked;
