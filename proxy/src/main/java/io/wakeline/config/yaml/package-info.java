/** Reads YAML into values that know their lines. May use {@code file} and {@code problem}. */
@NullMarked
package io.wakeline.config.yaml;

import org.jspecify.annotations.NullMarked;
