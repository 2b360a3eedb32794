/** Runs instances as local processes. May use {@code platform}. */
@NullMarked
package io.wakeline.platform.process;

import org.jspecify.annotations.NullMarked;
