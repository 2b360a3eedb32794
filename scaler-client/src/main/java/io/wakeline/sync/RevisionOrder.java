package io.wakeline.sync;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Optional;
import java.util.Set;

/**
 * What the scaler wants of every interceptor for one revision.
 *
 * @param drain a new one to start
 * @param kept drains whose write may have landed. An interceptor starts any that it lacks, and keeps them until
 *     it has seen the result for itself
 * @param refuseNanos how long from now to answer requests as failing; 0 for not at all
 */
public record RevisionOrder(
        @JsonProperty("drain") Optional<DrainOrder> drain,
        @JsonProperty("kept") Set<DrainOrder> kept,
        @JsonProperty("refuseNanos") long refuseNanos) {
    public static final RevisionOrder NONE = new RevisionOrder(Optional.empty(), Set.of(), 0);
}
