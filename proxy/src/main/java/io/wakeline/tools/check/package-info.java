/**
 * {@code wakeline check} for Kubernetes manifests, or for a namespace that it reads from a cluster. What would sleep and
 * what would be taken over comes from the product's own {@code NamespacePlan}. May use {@code config},
 * {@code platform.kubernetes.enrol} and {@code platform.kubernetes.api}.
 */
@NullMarked
package io.wakeline.tools.check;

import org.jspecify.annotations.NullMarked;
