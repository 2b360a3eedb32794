/** The {@code Platform} that runs instances as pods. May use the packages below it. */
@NullMarked
package io.wakeline.platform.kubernetes;

import org.jspecify.annotations.NullMarked;
