package io.wakeline.slots;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.wakeline.app.RevisionId;
import java.util.Map;

/**
 * Slots for one request each, which the borrower spends at once or not at all.
 *
 * @param slots how many, by revision and instance id
 */
public record SlotLoan(@JsonProperty("slots") Map<RevisionId, Map<String, Integer>> slots) {
    public static final SlotLoan NONE = new SlotLoan(Map.of());

    public Map<String, Integer> of(RevisionId id) {
        return slots.getOrDefault(id, Map.of());
    }
}
