/** The versioned documents that outlive a process, whole or in shards, and their stores. May use {@code platform}. */
@NullMarked
package io.wakeline.state;

import org.jspecify.annotations.NullMarked;
