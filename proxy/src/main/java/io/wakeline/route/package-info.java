/** Finds the app that a request is for, by host, path and headers. May use {@code app}. */
@NullMarked
package io.wakeline.route;

import org.jspecify.annotations.NullMarked;
