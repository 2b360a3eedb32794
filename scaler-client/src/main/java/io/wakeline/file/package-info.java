/** Reads users' files up to a size limit, and polls them for changes. */
@NullMarked
package io.wakeline.file;

import org.jspecify.annotations.NullMarked;
