package io.wakeline.sync;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * One interceptor's counts for one revision. The totals run from the start of its process, so that a reader who
 * subtracts two reports misses no short request. They may wrap around, which subtraction forgives.
 *
 * @param idleNanos time since a request last arrived or ended; empty if none ever has
 * @param heldNanos total time that requests have spent held, unfinished ones included
 * @param inFlightNanos the same for time spent at instances
 * @param busy requests in flight by instance id, leaving out zeroes
 * @param wokenBy during and just after a cold start
 */
public record RevisionCounts(
        @JsonProperty("held") int held,
        @JsonProperty("inFlight") int inFlight,
        @JsonProperty("idleNanos") OptionalLong idleNanos,
        @JsonProperty("arrivals") long arrivals,
        @JsonProperty("completions") long completions,
        @JsonProperty("heldNanos") long heldNanos,
        @JsonProperty("inFlightNanos") long inFlightNanos,
        @JsonProperty("busy") Map<String, Integer> busy,

        @JsonProperty("wokenBy") @JsonInclude(JsonInclude.Include.NON_ABSENT)
        Optional<Cause> wokenBy) {
    public static final RevisionCounts NONE =
            new RevisionCounts(0, 0, OptionalLong.empty(), 0, 0, 0, 0, Map.of(), Optional.empty());

    /** The request that found a revision asleep, in words, and how long ago. */
    public record Cause(
            @JsonProperty("request") String request,
            @JsonProperty("agoNanos") long agoNanos) {}

    public RevisionCounts wokenBy(Cause cause) {
        return new RevisionCounts(
                held, inFlight, idleNanos, arrivals, completions, heldNanos, inFlightNanos, busy, Optional.of(cause));
    }
}
