/** Watches the cluster, and keeps its workloads. May use {@code api}, {@code enrol} and {@code probe} beside it. */
@NullMarked
package io.wakeline.platform.kubernetes.catalog;

import org.jspecify.annotations.NullMarked;
