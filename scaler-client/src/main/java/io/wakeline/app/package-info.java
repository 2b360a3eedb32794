/** The model: apps, revisions, instances and their routes. May use {@code settings} and {@code problem}. */
@NullMarked
package io.wakeline.app;

import org.jspecify.annotations.NullMarked;
