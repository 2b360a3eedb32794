package io.wakeline.platform.kubernetes.service;

import java.util.HashMap;
import java.util.Map;

/**
 * Shares the interceptors' ports out among namespaces. One gets more only if it then has no more than are left, so a
 * lone namespace can have half of them, and there are always some for one that has few.
 */
final class PortQuota {
    private final Map<String, Integer> held = new HashMap<>();
    private int free = PortAllocator.COUNT;

    /** Counts ports that a namespace has already, and keeps whatever its share. */
    void count(String namespace, int ports) {
        held.merge(namespace, ports, Integer::sum);
        free -= ports;
    }

    /** Tells whether the namespace may have this many more, and counts them if so. */
    boolean take(String namespace, int ports) {
        boolean allowed = ports == 0 || held.getOrDefault(namespace, 0) + ports <= free - ports;
        if (allowed) {
            count(namespace, ports);
        }
        return allowed;
    }
}
