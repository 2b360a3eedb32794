/** Reads, checks and watches the file that declares local apps. May use {@code config.yaml} and {@code route}. */
@NullMarked
package io.wakeline.config;

import org.jspecify.annotations.NullMarked;
