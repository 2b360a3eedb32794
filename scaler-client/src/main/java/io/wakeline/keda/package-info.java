/**
 * KEDA's external scaler service. It decides nothing, and passes on what the scaler has counted. May use
 * {@code scaler.status}, and {@code keda.proto}, which the build generates from {@code src/main/protobuf}.
 */
@NullMarked
package io.wakeline.keda;

import org.jspecify.annotations.NullMarked;
