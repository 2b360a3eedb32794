package io.wakeline.interceptor;

import io.wakeline.app.RevisionId;
import io.wakeline.slots.LendCall;
import io.wakeline.slots.LenderCandidate;
import io.wakeline.slots.SlotDemand;
import io.wakeline.slots.SlotLoan;
import io.wakeline.slots.SlotRequest;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The calls to one lender, for all the revisions that it lends. Belongs to the scheduler.
 *
 * <p>One call is under way at a time, and the next request is made only after the last loan was spent. When an answer
 * and the timeout meet, the first wins, and a loan that comes second is dropped. There is no circuit breaker
 * here: a silent lender is simply asked again twice a second.
 */
final class SlotLenderClient {
    private static final Logger LOG = LoggerFactory.getLogger(SlotLenderClient.class);

    /** Nobody tells a borrower that another has freed a slot, so it asks. */
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long HEARTBEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final LenderCandidate lender;
    private final Function<Map<RevisionId, SlotDemand>, SlotRequest> slotRequests;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Set<SlotBorrower> borrowers = new LinkedHashSet<>();

    /** Those that may have something to state, so that idle revisions cost nothing. */
    private final Set<SlotBorrower> active = new LinkedHashSet<>();

    /** Rises when a call starts or ends, which voids the timers and answers of before. */
    private long callNumber;

    private long calledAt;
    private boolean calling;
    private boolean stale;
    private boolean silent;
    private boolean watching;

    /** Whether the lender may still have slots or demand on record for us. */
    private boolean lenderHasState;

    SlotLenderClient(
            LenderCandidate lender,
            Function<Map<RevisionId, SlotDemand>, SlotRequest> slotRequests,
            Clock clock,
            Scheduler scheduler) {
        this.lender = lender;
        this.slotRequests = slotRequests;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    boolean silent() {
        return silent;
    }

    void join(SlotBorrower borrower) {
        if (borrowers.add(borrower) && borrowers.size() == 1 && silent && !calling) {
            call(); // Nobody has been asking whether it is back.
        }
    }

    void leave(SlotBorrower borrower) {
        borrowers.remove(borrower);
    }

    /** Sends this borrower's demand as soon as no call is under way. */
    void demandChanged(SlotBorrower borrower) {
        active.add(borrower);
        stale = true;
        if (!calling && !silent) {
            call();
        }
    }

    private void call() {
        Map<RevisionId, SlotDemand> demands = new HashMap<>();
        active.removeIf(borrower -> {
            SlotDemand demand = borrower.demand(this);
            if (!demand.isEmpty()) {
                demands.put(borrower.id(), demand);
            }
            return demand.isEmpty();
        });
        stale = false;
        long mine = ++callNumber;
        if (demands.isEmpty() && (silent ? borrowers.isEmpty() : !lenderHasState)) {
            return;
        }
        lenderHasState = !demands.isEmpty();
        calling = true;
        calledAt = clock.nanos();
        boolean waiting = demands.values().stream().anyMatch(demand -> demand.waiting() > 0);
        watch();
        lender.lend()
                .lend(slotRequests.apply(demands))
                .whenComplete((loan, failure) -> scheduler.execute(() -> {
                    if (callNumber == mine) {
                        // After a pause of our own, the lender may have given these slots to another.
                        end(timeLeft() > 0 ? loan : null, waiting);
                    }
                }));
    }

    /** One timer serves a whole run of calls, of which there can be thousands a second. */
    private void watch() {
        if (!watching) {
            watching = true;
            scheduler.after(Duration.ofNanos(timeLeft()), () -> {
                watching = false;
                if (calling && timeLeft() > 0) {
                    watch();
                } else if (calling) {
                    end(null, false);
                }
            });
        }
    }

    private long timeLeft() {
        return Math.max(0, LendCall.TIMEOUT.toNanos() - (clock.nanos() - calledAt));
    }

    private void end(@Nullable SlotLoan loan, boolean waiting) {
        calling = false;
        long mine = ++callNumber;
        if (silent != (loan == null)) {
            silent = loan == null;
            announce();
        }
        if (loan != null) {
            for (SlotBorrower borrower : active) {
                if (!loan.of(borrower.id()).isEmpty()) {
                    borrower.spend(this, loan.of(borrower.id()));
                }
            }
        }
        if (stale && !silent) {
            call();
        } else if (silent || lenderHasState) {
            long pause = silent ? timeLeft() : waiting ? POLL_NANOS : HEARTBEAT_NANOS;
            scheduler.after(Duration.ofNanos(pause), () -> {
                if (callNumber == mine) {
                    call();
                }
            });
        }
    }

    private void announce() {
        borrowers.forEach(SlotBorrower::review);
        if (borrowers.isEmpty()) {
            return; // A former lender is expected to go.
        }
        if (silent) {
            LOG.warn(
                    "Interceptor {} lends no slots. Until it does, max-concurrency is applied here alone",
                    lender.name());
        } else {
            LOG.info("Interceptor {} lends slots again", lender.name());
        }
    }
}
