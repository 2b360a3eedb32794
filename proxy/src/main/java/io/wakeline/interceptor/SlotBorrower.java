package io.wakeline.interceptor;

import io.wakeline.app.RevisionId;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.slots.SlotDemand;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Borrows slots for one capped queue from its lender. Belongs to the scheduler, but for {@link #changed}.
 *
 * <p>Interceptors learn of a new lender at different times. So for a moment after a change the queue takes no slot, and
 * tells both lenders what it uses: the old one may still be lending to others, and the new one has yet to hear from
 * them. If all change within that moment, the cap stays exact.
 */
final class SlotBorrower {
    private static final Duration HANDOVER = Duration.ofMillis(500);

    private final RevisionQueue queue;
    private final Clock clock;
    private final Scheduler scheduler;
    private final AtomicBoolean changePending = new AtomicBoolean();
    private final List<SlotLenderClient> former = new ArrayList<>();
    private SlotLenderClient lender;
    private boolean shared;

    SlotBorrower(RevisionQueue queue, SlotLenderClient lender, Clock clock, Scheduler scheduler) {
        this.queue = queue;
        this.lender = lender;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    RevisionId id() {
        return queue.id();
    }

    /** Unless the queue is {@code nowShared} with other interceptors, it makes no call at all. */
    void use(SlotLenderClient next, boolean nowShared) {
        SlotLenderClient old = lender;
        lender = next;
        shared = nowShared;
        if (old != next) {
            old.leave(this);
            former.add(old);
            scheduler.after(HANDOVER, () -> {
                former.remove(old);
                old.demandChanged(this);
                lender.demandChanged(this);
            });
        }
        if (shared) {
            lender.join(this);
        } else {
            lender.leave(this);
        }
        queue.onChange(shared ? this::changed : null);
        review();
        reportDemand();
    }

    void close() {
        use(lender, false);
    }

    /** Lets the queue apply the cap alone, for as long as its lender is silent. */
    void review() {
        queue.setBorrowing(shared && !lender.silent(), clock.nanos());
    }

    /** What this lender is to be told. */
    SlotDemand demand(SlotLenderClient to) {
        SlotDemand demand = queue.demand(clock.nanos());
        if (asks(to)) {
            return demand;
        }
        return SlotDemand.using(
                demand.cap(), shared && (to == lender || former.contains(to)) ? demand.busy() : Map.of());
    }

    void spend(SlotLenderClient from, Map<String, Integer> slots) {
        if (asks(from)) {
            queue.grantBorrowedSlots(slots, clock.nanos());
        }
    }

    private boolean asks(SlotLenderClient client) {
        return shared && client == lender && former.isEmpty() && !lender.silent();
    }

    /** Called on any thread. A burst of requests makes one task. */
    private void changed() {
        if (changePending.compareAndSet(false, true)) {
            scheduler.execute(() -> {
                changePending.set(false);
                reportDemand();
            });
        }
    }

    private void reportDemand() {
        lender.demandChanged(this);
        former.forEach(old -> old.demandChanged(this));
    }
}
