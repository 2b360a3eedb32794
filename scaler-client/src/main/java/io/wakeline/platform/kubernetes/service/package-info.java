/**
 * Gives each port of a labelled Service one of Wakeline's, and lists the interceptors in its EndpointSlices. May use
 * {@code platform.kubernetes.scale} and {@code scaler.collect}.
 */
@NullMarked
package io.wakeline.platform.kubernetes.service;

import org.jspecify.annotations.NullMarked;
