/** The values that settings can have, and their parsers. */
@NullMarked
package io.wakeline.settings.value;

import org.jspecify.annotations.NullMarked;
