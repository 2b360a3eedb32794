/** {@code wakeline status}: the admin API's answers as text for a terminal. May use {@code app}. */
@NullMarked
package io.wakeline.tools.status;

import org.jspecify.annotations.NullMarked;
