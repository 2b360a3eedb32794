/** The one decision about a revision's size, as pure functions over records. May use {@code app}. */
@NullMarked
package io.wakeline.scaler.decide;

import org.jspecify.annotations.NullMarked;
