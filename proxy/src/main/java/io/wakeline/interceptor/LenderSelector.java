package io.wakeline.interceptor;

import io.wakeline.app.RevisionId;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.slots.LenderCandidate;
import io.wakeline.slots.SlotRequest;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Gives each capped revision's queue the lender that every other interceptor gives it. Belongs to the scheduler, and
 * does nothing while no revision is capped.
 */
final class LenderSelector {
    private static final Duration POLL = Duration.ofMillis(100);

    private record Seen(String name, String incarnation, boolean eligible) {}

    private final String process;
    private final Supplier<List<LenderCandidate>> candidates;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Map<RevisionId, SlotBorrower> borrowers = new LinkedHashMap<>();
    private final Map<List<String>, SlotLenderClient> clients = new HashMap<>();
    private List<LenderCandidate> present = List.of();
    private long serial;
    private boolean polling;

    LenderSelector(String process, Supplier<List<LenderCandidate>> candidates, Clock clock, Scheduler scheduler) {
        this.process = process;
        this.candidates = candidates;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    /** Takes note of a queue that is new, or whose settings may have changed. */
    void follow(RevisionQueue queue) {
        if (queue.limits().maxConcurrency() == Integer.MAX_VALUE) {
            forget(queue.id());
        } else if (!borrowers.containsKey(queue.id())) {
            if (!polling) {
                poll();
            }
            SlotBorrower borrower = new SlotBorrower(queue, clientFor(queue.id()), clock, scheduler);
            borrowers.put(queue.id(), borrower);
            assign(borrower);
        }
    }

    void forget(RevisionId id) {
        SlotBorrower borrower = borrowers.remove(id);
        if (borrower != null) {
            borrower.close();
        }
    }

    private void poll() {
        List<LenderCandidate> before = present;
        present = candidates.get();
        if (!seen(before).equals(seen(present))) {
            borrowers.values().forEach(this::assign);
            clients.keySet().retainAll(present.stream().map(LenderSelector::key).toList());
        }
        polling = true;
        scheduler.after(POLL, () -> {
            polling = false;
            if (!borrowers.isEmpty()) {
                poll();
            }
        });
    }

    private void assign(SlotBorrower borrower) {
        borrower.use(clientFor(borrower.id()), present.size() > 1);
    }

    private SlotLenderClient clientFor(RevisionId id) {
        LenderCandidate lender = LenderCandidate.lenderOf(id, present);
        return clients.computeIfAbsent(
                key(lender),
                key -> new SlotLenderClient(
                        lender, demands -> new SlotRequest(process, ++serial, demands), clock, scheduler));
    }

    private static List<String> key(LenderCandidate one) {
        return List.of(one.name(), one.incarnation());
    }

    private static List<Seen> seen(List<LenderCandidate> all) {
        return all.stream()
                .map(one -> new Seen(one.name(), one.incarnation(), one.eligible()))
                .toList();
    }
}
