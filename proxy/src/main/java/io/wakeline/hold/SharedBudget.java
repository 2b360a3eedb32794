package io.wakeline.hold;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * An amount that the requests of all revisions share, such as memory or sockets. A quarter is split evenly, so that
 * each revision is sure of a share however full the others are. The rest is lent to whoever asks first. Thread-safe.
 */
public final class SharedBudget {
    private final long reserved;
    private final long lendable;
    private final AtomicInteger accounts = new AtomicInteger();
    private final AtomicLong lent = new AtomicLong();

    public SharedBudget(long amount) {
        reserved = amount / 4;
        lendable = amount - reserved;
    }

    Account open() {
        accounts.incrementAndGet();
        return new Account();
    }

    /** What one revision has taken. Belongs to its gate's lock. */
    final class Account {
        private long used;
        private long borrowed;

        /** A revision that has taken nothing always gets what it asks for: that request is the one that wakes it. */
        boolean take(long amount, boolean force) {
            long lacking = used + amount - borrowed - reserved / Math.max(1, accounts.get());
            if (lacking > 0) {
                if (lent.addAndGet(lacking) > lendable && !force && used > 0) {
                    lent.addAndGet(-lacking);
                    return false;
                }
                borrowed += lacking;
            }
            used += amount;
            return true;
        }

        long used() {
            return used;
        }

        void give(long amount) {
            used -= amount;
            if (borrowed > 0) {
                long repaid = Math.min(borrowed, amount);
                borrowed -= repaid;
                lent.addAndGet(-repaid);
            }
        }

        void close() {
            accounts.decrementAndGet();
        }
    }
}
