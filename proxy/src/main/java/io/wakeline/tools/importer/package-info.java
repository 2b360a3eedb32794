/**
 * {@code wakeline import}: manifests for Wakeline from Knative's and the KEDA HTTP add-on's. May use
 * {@code tools.check}.
 */
@NullMarked
package io.wakeline.tools.importer;

import org.jspecify.annotations.NullMarked;
