/** The versioned documents that outlive a process. May use {@code platform}. */
@NullMarked
package io.wakeline.state;

import org.jspecify.annotations.NullMarked;
