/** The boundary to whatever runs instances. May use {@code app}. */
@NullMarked
package io.wakeline.platform;

import org.jspecify.annotations.NullMarked;
