/** Writes replicas, and gives them back. May use {@code platform.kubernetes.catalog}. */
@NullMarked
package io.wakeline.platform.kubernetes.scale;

import org.jspecify.annotations.NullMarked;
