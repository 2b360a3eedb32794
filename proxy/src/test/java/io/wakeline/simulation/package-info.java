/** The real scaler, interceptors and queues on a fake clock, platform and network. See {@code docs/architecture.md}. */
@NullMarked
package io.wakeline.simulation;

import org.jspecify.annotations.NullMarked;
