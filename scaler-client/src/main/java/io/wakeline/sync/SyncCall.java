package io.wakeline.sync;

import java.util.concurrent.CompletionStage;

/** The one call through which the scaler reaches an interceptor, its own included. */
@FunctionalInterface
public interface SyncCall {
    /** Does not block. The stage always completes in the end, exceptionally if there is no answer. */
    CompletionStage<CountsReport> sync(ScalerOrders orders);
}
