/**
 * Pure: from labelled objects to revisions, and to what is wrong with them. May use {@code platform.kubernetes.view}
 * and {@code state}.
 */
@NullMarked
package io.wakeline.platform.kubernetes.enrol;

import org.jspecify.annotations.NullMarked;
