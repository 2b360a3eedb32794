package io.wakeline.slots;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.wakeline.app.RevisionId;
import java.util.Map;

/**
 * A borrower's whole state for one lender. Each replaces the one before and the loan that answered it, so a message
 * that is lost or repeated cannot leak a slot.
 *
 * @param borrower its process, which differs after a restart
 * @param serial rises with each, so that one which was overtaken changes nothing
 */
public record SlotRequest(
        @JsonProperty("borrower") String borrower,
        @JsonProperty("serial") long serial,
        @JsonProperty("needs") Map<RevisionId, SlotDemand> demands) {}
