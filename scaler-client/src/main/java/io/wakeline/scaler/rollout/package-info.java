/**
 * Which of an app's revisions get its traffic, and the stored record of that. May use {@code scaler.source} and
 * {@code state}.
 */
@NullMarked
package io.wakeline.scaler.rollout;

import org.jspecify.annotations.NullMarked;
