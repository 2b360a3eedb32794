/** Runs instances as containers of a Docker engine. May use {@code platform.instance}. */
@NullMarked
package io.wakeline.platform.docker;

import org.jspecify.annotations.NullMarked;
