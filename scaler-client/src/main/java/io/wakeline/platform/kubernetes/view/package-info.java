/** The few fields of each Kubernetes object that Wakeline uses, which are all that it keeps. May use {@code app}. */
@NullMarked
package io.wakeline.platform.kubernetes.view;

import org.jspecify.annotations.NullMarked;
