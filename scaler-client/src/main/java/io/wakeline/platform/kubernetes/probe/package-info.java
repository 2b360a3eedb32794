/** Runs a new pod's own probes sooner than the kubelet. May use {@code platform.kubernetes.view} and {@code probe}. */
@NullMarked
package io.wakeline.platform.kubernetes.probe;

import org.jspecify.annotations.NullMarked;
