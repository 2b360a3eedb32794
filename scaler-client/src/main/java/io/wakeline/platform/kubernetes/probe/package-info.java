/** Runs a new pod's own probes sooner than the kubelet would. May use {@code platform.kubernetes.view}. */
@NullMarked
package io.wakeline.platform.kubernetes.probe;

import org.jspecify.annotations.NullMarked;
