package io.wakeline.upstream;

import io.wakeline.exchange.side.PinnedConnection;
import io.wakeline.hold.TrackedInstance;
import java.util.LinkedHashMap;
import java.util.Map;

/** Decides when the idle connections that clients have pinned at one instance close. Belongs to their pool's loop. */
final class PinnedIdleTimeout {
    /** A minute. Losing one costs its client a new handshake. */
    private static final int IDLE_SWEEPS = 120;

    private final TrackedInstance instance;

    /** Oldest first, with the sweep in which each became idle. */
    private final Map<PinnedConnection, Integer> idle = new LinkedHashMap<>();

    private int sweeps;

    PinnedIdleTimeout(TrackedInstance instance) {
        this.instance = instance;
    }

    void add(PinnedConnection connection) {
        idle.put(connection, sweeps);
    }

    void remove(PinnedConnection connection) {
        idle.remove(connection);
    }

    boolean contains(PinnedConnection connection) {
        return idle.containsKey(connection);
    }

    int size() {
        return idle.size();
    }

    /** Returns how many are left. */
    int keep(int max) {
        while (idle.size() > max) {
            closeOldest();
        }
        return idle.size();
    }

    void closeOldest() {
        PinnedConnection oldest = idle.keySet().iterator().next();
        idle.remove(oldest);
        oldest.close();
    }

    /** An instance that is stopping may wait for its connections to close. */
    void sweep() {
        sweeps++;
        while (!idle.isEmpty()
                && (!instance.inRotation() || sweeps - idle.values().iterator().next() >= IDLE_SWEEPS)) {
            closeOldest();
        }
    }
}
