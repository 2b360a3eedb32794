package io.wakeline.net;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the bytes that have been read from one side and wait for a slow receiver on the other. Each event loop has
 * one, which belongs to it, and they share a limit.
 *
 * <p>Backpressure bounds one stream, but thousands can stall at once. So from a quarter of the limit on, all read less
 * far ahead. At the limit streams are cut: of the client's connection with the most bytes waiting, the one that has
 * not moved for longest.
 */
public final class WriteBufferBudget {
    /** A write's buffer, promise and listener. Without it, a flood of tiny pieces would look like nothing. */
    public static final int BYTES_FOR_A_WRITE = 256;

    /** The shared total may lag by this much for each loop, so that small writes do not touch it. */
    private static final int STEP_BYTES = 64 * 1024;

    private record Shared(long limit, AtomicLong total, AtomicLong lent, List<WriteBufferBudget> loops) {}

    private record Rank(Account account, long bytes) {}

    private final Shared shared;
    private final Executor loop;
    private final List<Account> accounts = new ArrayList<>();
    private final AtomicBoolean trimPending = new AtomicBoolean();
    private long total;
    private long published;
    private long moves;

    private WriteBufferBudget(Shared shared, Executor loop) {
        this.shared = shared;
        this.loop = loop;
    }

    /** One for each loop, in their order. */
    public static List<WriteBufferBudget> sharing(long limit, List<? extends Executor> loops) {
        Shared shared = new Shared(limit, new AtomicLong(), new AtomicLong(), new ArrayList<>());
        loops.forEach(loop -> shared.loops().add(new WriteBufferBudget(shared, loop)));
        return List.copyOf(shared.loops());
    }

    /** {@code cut} breaks the stream off, and so drops what waits. */
    public Account account(Runnable cut) {
        return new Account(cut);
    }

    public boolean underPressure() {
        return causesPressure(shared.total().get());
    }

    public boolean causesPressure(long bytes) {
        return bytes > shared.limit() / 4;
    }

    /** Lends memory for what a stream can do without, such as a wide window. */
    public boolean borrow(int bytes) {
        if (shared.lent().addAndGet(bytes) > shared.limit() / 4) {
            repay(bytes);
            return false;
        }
        return true;
    }

    public void repay(int bytes) {
        shared.lent().addAndGet(-bytes);
    }

    private void changed(long bytes) {
        total += bytes;
        if (Math.abs(total - published) >= STEP_BYTES) {
            long all = shared.total().addAndGet(total - published);
            published = total;
            if (bytes > 0 && all > shared.limit()) {
                shared.loops().forEach(WriteBufferBudget::trimSoon);
            }
        }
    }

    /** Never from within a write, whose caller does not expect its stream to end. */
    private void trimSoon() {
        if (trimPending.compareAndSet(false, true)) {
            loop.execute(this::trim);
        }
    }

    /** Goes a little below the limit, so that the sorting is rare. A loop within its even share cuts nothing. */
    private void trim() {
        trimPending.set(false);
        long goal = shared.limit() / 16 * 15;
        IdentityHashMap<Object, Long> byOwner = new IdentityHashMap<>();
        List<Rank> ranks = new ArrayList<>();
        List<Account> lastMovedFirst = new ArrayList<>(accounts);
        lastMovedFirst.sort(Comparator.comparingLong(each -> -each.moved));
        for (Account account : lastMovedFirst) {
            ranks.add(new Rank(account, byOwner.merge(account.owner, (long) account.bytes, Long::sum)));
        }
        ranks.sort(Comparator.comparingLong(Rank::bytes).reversed());
        for (Rank rank : ranks) {
            if (shared.total().get() <= goal || total <= goal / shared.loops().size()) {
                return;
            }
            rank.account().cutOff();
        }
    }

    /** What waits for one receiver: an HTTP/1 connection or an HTTP/2 stream. */
    public final class Account {
        private final Runnable cut;
        private Object owner = this;
        private long moved;
        private int bytes;
        private int index;
        private boolean wasCut;

        private Account(Runnable cut) {
            this.cut = cut;
        }

        /** Names the client's connection that these bytes are charged to, by any object that is its alone. */
        public Account ownedBy(Object client) {
            owner = client;
            return this;
        }

        public boolean underPressure() {
            return WriteBufferBudget.this.underPressure();
        }

        public void add(int size) {
            if (wasCut) {
                return;
            }
            if (bytes == 0) {
                index = accounts.size();
                accounts.add(this);
                moved = ++moves;
            }
            bytes += size;
            changed(size);
        }

        public void remove(int size) {
            if (wasCut) {
                return;
            }
            moved = ++moves;
            bytes -= size;
            changed(-size);
            if (bytes == 0) {
                Account last = accounts.remove(accounts.size() - 1);
                if (last != this) {
                    last.index = index;
                    accounts.set(index, last);
                }
            }
        }

        private void cutOff() {
            if (bytes > 0) {
                remove(bytes);
                wasCut = true;
                cut.run();
            }
        }
    }
}
