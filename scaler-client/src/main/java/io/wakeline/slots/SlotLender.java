package io.wakeline.slots;

import io.wakeline.app.RevisionId;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Lends slots to whoever asks. It does not check that it is the right lender: a borrower whose view of the
 * interceptors is behind must still be served.
 *
 * <p>All state belongs to the scheduler. A borrower is taken to use what it last reported plus what it was lent in reply,
 * which is never less than the truth while it takes slots from nobody else.
 */
public final class SlotLender implements LendCall {
    /** Four heartbeats. */
    private static final long FORGET_NANOS = TimeUnit.SECONDS.toNanos(2);

    private record BorrowerState(SlotRequest slotRequest, SlotLoan loan, long receivedAt) {}

    /** Another borrower's requests that have no slot yet. */
    private record Backlog(SlotDemand demand, int waiting, long waitedNanos) {}

    private final Clock clock;
    private final Scheduler scheduler;
    private final Map<String, BorrowerState> borrowers = new LinkedHashMap<>();

    public SlotLender(Clock clock, Scheduler scheduler) {
        this.clock = clock;
        this.scheduler = scheduler;
    }

    @Override
    public CompletionStage<SlotLoan> lend(SlotRequest slotRequest) {
        return scheduler.call(() -> answer(slotRequest, clock.nanos()));
    }

    private SlotLoan answer(SlotRequest slotRequest, long now) {
        borrowers.values().removeIf(borrower -> now - borrower.receivedAt() > FORGET_NANOS);
        BorrowerState before = borrowers.get(slotRequest.borrower());
        if (before != null && before.slotRequest().serial() >= slotRequest.serial()) {
            return SlotLoan.NONE;
        }
        borrowers.remove(slotRequest.borrower());
        Map<RevisionId, Map<String, Integer>> slots = new HashMap<>();
        slotRequest.demands().forEach((id, demand) -> {
            Map<String, Integer> some = demand.waiting() == 0 ? Map.of() : allocate(id, demand, now);
            if (!some.isEmpty()) {
                slots.put(id, some);
            }
        });
        SlotLoan loan = new SlotLoan(slots);
        borrowers.put(slotRequest.borrower(), new BorrowerState(slotRequest, loan, now));
        return loan;
    }

    private Map<String, Integer> allocate(RevisionId id, SlotDemand demand, long now) {
        Map<String, Long> load = new HashMap<>();
        add(demand.busy(), load);
        List<Backlog> older = new ArrayList<>();
        for (BorrowerState other : borrowers.values()) {
            SlotDemand theirs = other.slotRequest().demands().get(id);
            if (theirs != null) {
                add(theirs.busy(), load);
                int lent = add(other.loan().of(id), load);
                long silence = now - other.receivedAt();
                // One that has stopped asking has given up on us, or is dead, and would not come for its slots.
                if (silence <= TIMEOUT.toNanos() && theirs.waitedNanos() + silence > demand.waitedNanos()) {
                    older.add(new Backlog(theirs, theirs.waiting() - lent, theirs.waitedNanos() + silence));
                }
            }
        }
        older.sort(Comparator.comparingLong(Backlog::waitedNanos).reversed());
        older.forEach(backlog -> take(backlog.demand(), backlog.waiting(), load));
        return take(demand, demand.waiting(), load);
    }

    /** Returns the sum of what it added. */
    private static int add(Map<String, Integer> requests, Map<String, Long> load) {
        requests.forEach((instance, count) -> load.merge(instance, (long) count, Long::sum));
        return requests.values().stream().mapToInt(Integer::intValue).sum();
    }

    /** Takes up to {@code wanted} slots, each on the least busy instance, and adds them to the load. */
    private static Map<String, Integer> take(SlotDemand demand, int wanted, Map<String, Long> load) {
        List<String> usable = demand.usable();
        PriorityQueue<Integer> open =
                new PriorityQueue<>(Comparator.<Integer>comparingLong(at -> load.getOrDefault(usable.get(at), 0L))
                        .thenComparingInt(at -> at));
        IntStream.range(0, usable.size()).forEach(open::add);
        Map<String, Integer> taken = new HashMap<>();
        for (int i = 0; i < wanted && !open.isEmpty(); i++) {
            int at = open.remove();
            String instance = usable.get(at);
            if (load.getOrDefault(instance, 0L) >= demand.cap()) {
                break;
            }
            load.merge(instance, 1L, Long::sum);
            taken.merge(instance, 1, Integer::sum);
            open.add(at);
        }
        return taken;
    }
}
