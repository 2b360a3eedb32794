/** The real scaler, interceptors and gates on a fake clock, platform and network. See {@code docs/architecture.md}. */
@NullMarked
package io.wakeline.simulation;

import org.jspecify.annotations.NullMarked;
