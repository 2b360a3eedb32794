/**
 * Runs instances as pods. May use {@code platform.kubernetes.api}, {@code platform.kubernetes.enrol},
 * {@code platform.kubernetes.probe} and {@code scaler.collect}.
 */
@NullMarked
package io.wakeline.platform.kubernetes;

import org.jspecify.annotations.NullMarked;
