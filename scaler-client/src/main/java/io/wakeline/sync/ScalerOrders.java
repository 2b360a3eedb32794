package io.wakeline.sync;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.wakeline.app.RevisionId;
import java.util.Map;
import java.util.Optional;

/**
 * All that the scaler wants of an interceptor. Each replaces the one before, and a drain of the same epoch that it
 * leaves out is called off. One that is older than the last, by epoch and then by round, changes nothing.
 *
 * @param since the stamp of the last report that the scaler has from this interceptor
 */
public record ScalerOrders(
        @JsonProperty("epoch") long epoch,
        @JsonProperty("round") long round,
        @JsonProperty("revisions") Map<RevisionId, RevisionOrder> revisions,
        @JsonProperty("since") Optional<ReportStamp> since) {
    /** Orders that no interceptor applies, for a caller that only wants the report. */
    public static final ScalerOrders NONE = new ScalerOrders(0, 0, Map.of(), Optional.empty());

    public ScalerOrders since(Optional<ReportStamp> stamp) {
        return new ScalerOrders(epoch, round, revisions, stamp);
    }
}
