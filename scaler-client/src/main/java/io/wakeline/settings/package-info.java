/** The one table of settings, and sets of their values. May use {@code settings.value}. */
@NullMarked
package io.wakeline.settings;

import org.jspecify.annotations.NullMarked;
