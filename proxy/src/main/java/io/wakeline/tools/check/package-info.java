/**
 * {@code wakeline check} for Kubernetes manifests, with no cluster. May use {@code config} and
 * {@code platform.kubernetes.enrol}.
 */
@NullMarked
package io.wakeline.tools.check;

import org.jspecify.annotations.NullMarked;
