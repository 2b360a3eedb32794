package io.wakeline.net;

import com.sun.management.UnixOperatingSystemMXBean;
import io.netty.channel.Channel;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts the request path's sockets, to clients and to instances, against what the process may open. Thread-safe. */
public final class SocketBudget {
    /** Twice the costliest connection, HTTP/2 with one held stream (8.4 KB), to leave half the heap for the rest. */
    private static final int HEAP_BYTES_EACH = 16 * 1024;

    /** TLS adds about 5 KiB to a connection. */
    private static final int HEAP_BYTES_WITH_TLS = HEAP_BYTES_EACH + 2 * 5 * 1024;

    private final int limit;

    /** Files beyond the limit, where the heap sets that. */
    private final int spare;

    private final AtomicInteger uncounted = new AtomicInteger();
    private final AtomicInteger open = new AtomicInteger();
    private final List<Runnable> scarcityListeners = new CopyOnWriteArrayList<>();

    public SocketBudget(int limit, int spare) {
        this.limit = limit;
        this.spare = spare;
    }

    /** As many as the heap and the limit on open files allow, less some files for the JVM and the apps' pipes. */
    public static SocketBudget ofThisProcess(boolean tls) {
        long files = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getMaxFileDescriptorCount()
                : Integer.MAX_VALUE;
        long byFiles = files - 64 - files / 16;
        long byHeap = Runtime.getRuntime().maxMemory() / (tls ? HEAP_BYTES_WITH_TLS : HEAP_BYTES_EACH);
        long limit = Math.max(16, Math.min(byFiles, byHeap));
        return new SocketBudget((int) limit, (int) Math.max(0, Math.min(byFiles, Integer.MAX_VALUE) - limit));
    }

    public int open() {
        return open.get();
    }

    public boolean hasSpare() {
        return uncounted.get() < spare;
    }

    /**
     * Stops counting an open socket whose memory is charged elsewhere, as a held request's is, until {@link #recount}.
     * Returns false if there is no spare file for it.
     */
    public boolean uncount() {
        if (uncounted.incrementAndGet() > spare) {
            uncounted.decrementAndGet();
            return false;
        }
        open.decrementAndGet();
        return true;
    }

    public void recount() {
        open.incrementAndGet();
        uncounted.decrementAndGet();
    }

    public <C extends Channel> C count(C channel) {
        if (open.incrementAndGet() > forRequests()) {
            scarcityListeners.forEach(Runnable::run);
        }
        channel.closeFuture().addListener(closed -> open.decrementAndGet());
        return channel;
    }

    /** How many requests may tie up. The rest are for idle connections and for refusals. */
    public int forRequests() {
        return limit / 4 * 3;
    }

    /** Calls {@code listener}, on any thread, for each new socket that is opened while they are scarce. */
    public void whenScarce(Runnable listener) {
        scarcityListeners.add(listener);
    }

    /** How many may stay idle at instances while sockets are scarce: too few to crowd out a client. */
    public int forPools() {
        return limit / 16;
    }

    /** How many idle connections should give way, if it is above zero. */
    public int excess() {
        return open.get() - limit / 8 * 7;
    }

    /** How many accepted connections may wait for room. There is always one, so that a client can be refused. */
    public int forPendingAccepts() {
        return exhausted() ? 1 : Math.max(1, limit / 32);
    }

    public boolean exhausted() {
        return open.get() > limit;
    }
}
