package io.wakeline.hold;

import org.jspecify.annotations.Nullable;

/** What one revision's requests have taken from the budgets. Belongs to the queue's lock. */
final class BudgetAccount {
    /** In flight, this much of a head is part of what each socket may take, so ordinary requests need no memory. */
    private static final int FREE_HEAD_BYTES = 8 * 1024;

    private final SharedBudget.Account memory;
    private final SharedBudget.Account sockets;

    BudgetAccount(RequestBudgets budgets) {
        memory = budgets.memory().open();
        sockets = budgets.sockets().open();
    }

    /** Charges a new request for its first state, or returns why it is rejected. */
    @Nullable
    AdmissionResult admit(QueueEntry entry, QueueEntry.State state) {
        if (!sockets.take(entry.socketsIn(state), false)) {
            return AdmissionResult.OUT_OF_SOCKETS;
        }
        int bytes = bytesIn(entry, state);
        if (bytes > 0 && !memory.take(bytes, false)) {
            sockets.release(entry.socketsIn(state));
            return AdmissionResult.OVER_BUDGET;
        }
        return null;
    }

    /** Follows a request that was admitted. It is never refused again, even if that overdraws a budget. */
    void move(QueueEntry entry, QueueEntry.State to) {
        sockets.release(entry.socketsIn(entry.state));
        int before = bytesIn(entry, entry.state);
        if (before > 0) {
            memory.release(before);
        }
        if (to != QueueEntry.State.OUTSIDE) {
            sockets.take(entry.socketsIn(to), true);
            memory.take(bytesIn(entry, to), true);
        }
    }

    /** A revision's only request may always grow, as it is always admitted. */
    boolean resizeBody(QueueEntry entry, int bytes) {
        int more = entry.state == QueueEntry.State.OUTSIDE ? 0 : bytes - entry.bodyBytes;
        if (more < 0) {
            memory.release(-more);
        } else if (more > 0 && !memory.take(more, memory.used() == bytesIn(entry, entry.state))) {
            return false;
        }
        entry.bodyBytes = bytes;
        return true;
    }

    /** Whether a held request that has no socket yet could have those that it needs in flight. */
    boolean hasSocketsFor(QueueEntry entry) {
        if (entry.socketsIn(QueueEntry.State.HELD) > 0) {
            return true; // Those that wait may have all there are, and only serving them frees any.
        }
        int needed = entry.socketsIn(QueueEntry.State.GRANTED);
        boolean has = sockets.take(needed, false);
        if (has) {
            sockets.release(needed);
        }
        return has;
    }

    private static int bytesIn(QueueEntry entry, QueueEntry.State state) {
        return switch (state) {
            case OUTSIDE -> 0;
            case HELD -> entry.bytes + entry.bodyBytes;
            case GRANTED -> Math.max(0, entry.headBytes - FREE_HEAD_BYTES) + entry.bodyBytes;
        };
    }

    void close() {
        memory.close();
        sockets.close();
    }
}
