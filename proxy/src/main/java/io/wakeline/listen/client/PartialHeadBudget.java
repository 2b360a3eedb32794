package io.wakeline.listen.client;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Bounds the memory of what one event loop's HTTP/1 clients have sent that is not yet a request: parts of heads and of
 * trailers, and pipelined bytes. Belongs to that loop.
 *
 * <p>The connection that has kept its part the longest gives way. Refusing the newest would let slow clients shut out
 * every head that needs a second read.
 */
public final class PartialHeadBudget {
    /** This much is part of what any connection may take. */
    private static final int FREE_BYTES = 2048;

    /** Room for the largest head, however many loops there are. */
    private static final long MIN_BYTES = 512 * 1024;

    /** A connection that keeps such bytes. */
    public interface Holder {
        void evict(String why);
    }

    private final Map<Holder, Integer> charges = new LinkedHashMap<>();
    private final long limit;
    private long total;

    /** The loops share an eighth of the heap. */
    public PartialHeadBudget(int loops) {
        limit = Math.max(MIN_BYTES, Runtime.getRuntime().maxMemory() / 8 / loops);
    }

    /** Notes what a connection keeps now. That may cause any connection to be evicted, this one included. */
    public void charge(Holder connection, int bytes) {
        if (bytes <= FREE_BYTES) {
            release(connection);
            return;
        }
        total += bytes - Objects.requireNonNullElse(charges.put(connection, bytes), 0);
        while (total > limit) {
            Holder oldest = charges.keySet().iterator().next();
            release(oldest);
            oldest.evict("the memory for unfinished request heads is used up");
        }
    }

    public void release(Holder connection) {
        if (total > 0) {
            total -= Objects.requireNonNullElse(charges.remove(connection), 0);
        }
    }
}
