/** Gathers what is wrong with objects, and writes Events. May use {@code platform.kubernetes.catalog}. */
@NullMarked
package io.wakeline.platform.kubernetes.events;

import org.jspecify.annotations.NullMarked;
