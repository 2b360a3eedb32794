/**
 * Sends made-up requests through a private copy of the request path, so that the JVM compiles it before real load
 * comes. May use {@code listen}, {@code upstream} and {@code observe}.
 */
@NullMarked
package io.wakeline.warmup;

import org.jspecify.annotations.NullMarked;
