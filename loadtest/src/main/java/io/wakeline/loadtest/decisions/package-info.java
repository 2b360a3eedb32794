/** Times the real scaler's rounds, in this JVM and on a fake clock, platform and interceptors. */
@NullMarked
package io.wakeline.loadtest.decisions;

import org.jspecify.annotations.NullMarked;
