/** The one table of settings, and sets of their values. May use {@code settings.value} and {@code problem}. */
@NullMarked
package io.wakeline.settings;

import org.jspecify.annotations.NullMarked;
