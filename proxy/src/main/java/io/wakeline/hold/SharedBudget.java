package io.wakeline.hold;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * An amount that the requests of all revisions share, such as memory or sockets. A quarter is split evenly, so that
 * each revision is sure of a share however full the others are. The rest is lent to whoever asks first. Thread-safe.
 */
public final class SharedBudget {
    private final long reserved;
    private final long sharedLimit;
    private final AtomicInteger accounts = new AtomicInteger();
    private final AtomicLong sharedUsed = new AtomicLong();

    public SharedBudget(long amount) {
        reserved = amount / 4;
        sharedLimit = amount - reserved;
    }

    Account open() {
        accounts.incrementAndGet();
        return new Account();
    }

    /** What one revision has taken. Belongs to its queue's lock. */
    final class Account {
        private long used;
        private long fromShared;

        /** A revision that has taken nothing always gets what it asks for: that request is the one that wakes it. */
        boolean take(long amount, boolean force) {
            long lacking = used + amount - fromShared - reserved / Math.max(1, accounts.get());
            if (lacking > 0) {
                if (sharedUsed.addAndGet(lacking) > sharedLimit && !force && used > 0) {
                    sharedUsed.addAndGet(-lacking);
                    return false;
                }
                fromShared += lacking;
            }
            used += amount;
            return true;
        }

        long used() {
            return used;
        }

        void release(long amount) {
            used -= amount;
            if (fromShared > 0) {
                long returned = Math.min(fromShared, amount);
                fromShared -= returned;
                sharedUsed.addAndGet(-returned);
            }
        }

        void close() {
            accounts.decrementAndGet();
        }
    }
}
