package io.wakeline.app;

import java.net.InetSocketAddress;
import java.util.Map;

/**
 * A pod or a process of a revision.
 *
 * @param id never used again for another instance, not even at the same address
 * @param ports all that a pod declares, by name or else by number
 */
public record Instance(String id, InetSocketAddress address, Phase phase, Map<String, Integer> ports) {
    public Instance(String id, InetSocketAddress address, Phase phase) {
        this(id, address, phase, Map.of());
    }

    /** Only an early or a ready instance takes requests. */
    public enum Phase {
        STARTING,
        /** It has passed this interceptor's own probes, and the platform does not count it as ready yet. */
        EARLY,
        READY,
        TERMINATING
    }

    public boolean ready() {
        return phase == Phase.READY || phase == Phase.EARLY;
    }

    public boolean terminating() {
        return phase == Phase.TERMINATING;
    }

    public Instance in(Phase next) {
        return new Instance(id, address, next, ports);
    }
}
