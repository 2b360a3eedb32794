package io.wakeline.slots;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;

/**
 * What one interceptor uses and wants of one capped revision.
 *
 * @param busy requests in flight by instance id, leaving out zeroes
 * @param waiting how many slots it asks for
 * @param waitedNanos how long its oldest request has waited
 * @param usable the instances in its rotation, the preferred one first
 */
public record SlotDemand(
        @JsonProperty("cap") int cap,
        @JsonProperty("busy") Map<String, Integer> busy,
        @JsonProperty("waiting") int waiting,
        @JsonProperty("waitedNanos") long waitedNanos,
        @JsonProperty("usable") List<String> usable) {
    /** Tells what is in use, and asks for nothing. */
    public static SlotDemand using(int cap, Map<String, Integer> busy) {
        return new SlotDemand(cap, busy, 0, 0, List.of());
    }

    public boolean isEmpty() {
        return waiting == 0 && busy.isEmpty();
    }
}
