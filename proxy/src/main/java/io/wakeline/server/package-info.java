/**
 * The one place where a running Wakeline is wired together, started and stopped. May use {@code admin}, {@code config}, {@code keda},
 * {@code listen}, {@code peer}, {@code platform.kubernetes.*}, {@code platform.process} and {@code upstream}.
 */
@NullMarked
package io.wakeline.server;

import org.jspecify.annotations.NullMarked;
