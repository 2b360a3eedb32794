/** Runs instances as local processes. May use {@code platform.instance}. */
@NullMarked
package io.wakeline.platform.process;

import org.jspecify.annotations.NullMarked;
