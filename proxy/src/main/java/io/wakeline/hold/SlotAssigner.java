package io.wakeline.hold;

import io.wakeline.slots.SlotDemand;
import io.wakeline.sync.RevisionCounts;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Moves one revision's tickets between the line and the instances, and keeps the budgets and totals in step. Belongs to
 * the gate's lock.
 */
final class SlotAssigner {
    private final InstanceRotation rotation;
    private final BudgetUsage usage;
    private final HeldRequestList line = new HeldRequestList();
    private final RunningTotals totals = new RunningTotals();

    private int ignoredHeld;
    private int ignoredInFlight;

    SlotAssigner(InstanceRotation rotation, BudgetUsage usage) {
        this.rotation = rotation;
        this.usage = usage;
    }

    int held() {
        return line.size();
    }

    /** Counts an arrival, whether or not it is then admitted. */
    void arrive(QueueEntry entry, long now) {
        entry.number = entry.ignored ? totals.uncounted() : totals.arrived(now);
        entry.arrived = now;
    }

    /** Gives a new ticket a slot or the last place in the line, or refuses it. */
    AdmissionResult admit(QueueEntry entry, RequestLimits limits, long now) {
        if (entry.ignored && rotation.isEmpty()) {
            return AdmissionResult.IGNORED;
        }
        TrackedInstance tracked = line.size() == 0 ? rotation.pick(limits.maxConcurrency(), entry.preferred) : null;
        int excess = line.size() - limits.maxHeld();
        // A request that is only waiting for its lender's answer must not be refused while instances have room.
        AdmissionResult refusal =
                tracked == null && excess >= 0 && excess >= rotation.unborrowed(limits.maxConcurrency())
                        ? AdmissionResult.QUEUE_FULL
                        : usage.admit(entry, tracked == null ? QueueEntry.Place.HELD : QueueEntry.Place.GRANTED);
        if (refusal != null) {
            return refusal;
        }
        if (tracked != null) {
            grant(entry, tracked, now);
            return AdmissionResult.GRANTED;
        }
        line.add(entry, false);
        move(entry, QueueEntry.Place.HELD, now);
        return AdmissionResult.HELD;
    }

    /** Returns the instance if this ends its drain. */
    @Nullable
    TrackedInstance leave(QueueEntry entry, long now) {
        TrackedInstance emptied = vacate(entry);
        move(entry, QueueEntry.Place.OUTSIDE, now);
        return emptied;
    }

    /** Lets an ignored request's instance go without waiting for it. Returns whether that ends a drain. */
    boolean expend(QueueEntry entry) {
        if (entry.place != QueueEntry.Place.GRANTED || entry.expendable) {
            return false;
        }
        entry.expendable = true;
        TrackedInstance tracked = entry.tracked();
        return ++tracked.expendable == tracked.busy && rotation.draining(tracked);
    }

    void requeue(QueueEntry entry, long now) {
        vacate(entry);
        line.add(entry, true);
        move(entry, QueueEntry.Place.HELD, now);
    }

    /** Serves the line from its head while there are slots, or refuses all of it. */
    void dispatch(@Nullable AdmissionResult refusal, int cap, List<Runnable> news, long now) {
        if (ignoredHeld > 0 && refusal == null && rotation.isEmpty()) {
            turnAwayIgnored(news, now);
        }
        while (line.first() != null) {
            QueueEntry entry = line.first();
            TrackedInstance tracked = refusal == null ? rotation.pick(cap, entry.preferred) : null;
            if (refusal == null && (tracked == null || awaitsSockets(entry))) {
                return;
            }
            line.remove(entry);
            if (tracked != null) {
                grant(entry, tracked, now);
            } else {
                move(entry, QueueEntry.Place.OUTSIDE, now);
            }
            news.add(() -> entry.holder.decided(entry, refusal == null ? AdmissionResult.GRANTED : refusal));
        }
    }

    /** Whether the head of the line lacks sockets, which any revision's requests may free. */
    boolean awaitsSockets() {
        QueueEntry first = line.first();
        return first != null && !rotation.isEmpty() && awaitsSockets(first);
    }

    /** More can be held than fit in flight, so the rest follow as requests end. One may always be in flight. */
    private boolean awaitsSockets(QueueEntry entry) {
        return totals.inFlight() + ignoredInFlight > 0 && !usage.hasSocketsFor(entry);
    }

    private void turnAwayIgnored(List<Runnable> news, long now) {
        for (QueueEntry next = line.first(); next != null; ) {
            QueueEntry entry = next;
            next = entry.behind;
            if (entry.ignored) {
                leave(entry, now);
                news.add(() -> entry.holder.decided(entry, AdmissionResult.IGNORED));
            }
        }
    }

    RevisionCounts counts(long now) {
        return totals.read(line.size() - ignoredHeld, busy(false), now);
    }

    SlotDemand demand(int cap, long now) {
        QueueEntry first = line.first();
        // Slots that could not be used would lapse, and be asked for again at once.
        return first == null || rotation.isEmpty() || awaitsSockets(first)
                ? SlotDemand.using(cap, busy(true))
                : new SlotDemand(cap, busy(true), line.size(), Math.max(0, now - first.arrived), rotation.inTurn());
    }

    private Map<String, Integer> busy(boolean withExpendable) {
        return totals.inFlight() + ignoredInFlight == 0 ? Map.of() : rotation.busy(withExpendable);
    }

    private void grant(QueueEntry entry, TrackedInstance tracked, long now) {
        tracked.busy++;
        tracked.lent = Math.max(0, tracked.lent - 1);
        entry.tracked = tracked;
        move(entry, QueueEntry.Place.GRANTED, now);
    }

    private @Nullable TrackedInstance vacate(QueueEntry entry) {
        if (entry.place == QueueEntry.Place.HELD) {
            line.remove(entry);
        } else if (entry.place == QueueEntry.Place.GRANTED) {
            TrackedInstance tracked = entry.tracked();
            tracked.expendable -= entry.expendable ? 1 : 0;
            entry.expendable = false;
            return --tracked.busy == tracked.expendable && rotation.draining(tracked) ? tracked : null;
        }
        return null;
    }

    private void move(QueueEntry entry, QueueEntry.Place to, long now) {
        if (entry.place != QueueEntry.Place.OUTSIDE) {
            usage.move(entry, to);
        }
        if (entry.ignored) {
            ignoredHeld += (to == QueueEntry.Place.HELD ? 1 : 0) - (entry.place == QueueEntry.Place.HELD ? 1 : 0);
            ignoredInFlight +=
                    (to == QueueEntry.Place.GRANTED ? 1 : 0) - (entry.place == QueueEntry.Place.GRANTED ? 1 : 0);
        } else {
            totals.moved(entry.place, to, now);
        }
        entry.place = to;
    }
}
