/** Runs instances as local processes. May use {@code platform} and {@code probe}. */
@NullMarked
package io.wakeline.platform.process;

import org.jspecify.annotations.NullMarked;
