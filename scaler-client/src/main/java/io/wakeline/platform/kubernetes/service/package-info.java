/**
 * Gives each port of a labelled Service one of Wakeline's, and writes its EndpointSlices. May use
 * {@code platform.kubernetes}.
 */
@NullMarked
package io.wakeline.platform.kubernetes.service;

import org.jspecify.annotations.NullMarked;
