/** Reads YAML into values that know their lines. May use {@code file}, {@code problem} and {@code settings.value}. */
@NullMarked
package io.wakeline.config.yaml;

import org.jspecify.annotations.NullMarked;
