package io.wakeline.slots;

import java.time.Duration;
import java.util.concurrent.CompletionStage;

/** The one call through which a borrower reaches a lender, its own included. */
@FunctionalInterface
public interface LendCall {
    /** A lender that takes longer than this to answer is silent. */
    Duration TIMEOUT = Duration.ofMillis(500);

    /** Does not block. */
    CompletionStage<SlotLoan> lend(SlotRequest slotRequest);
}
