package io.wakeline.hold;

import java.net.InetAddress;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Which of a revision's instances each client address has. The first choice is by rendezvous hash, so that interceptors
 * agree. It is remembered, so that a new instance takes no client from an old one. Belongs to the queue's lock.
 */
final class AddressAffinity {
    static final int MAX_ADDRESSES = 4096;

    private record Choice(TrackedInstance instance, long until) {
        boolean holds(long now) {
            return instance.inRotation && until - now > 0;
        }
    }

    /** The least recently used first. */
    private final Map<InetAddress, Choice> choices = new LinkedHashMap<>();

    boolean remembers(InetAddress address, long now) {
        Choice choice = choices.get(address);
        return choice != null && choice.holds(now);
    }

    /** The address's instance, which it then keeps for {@code nanos}. {@code serving} must not be empty. */
    TrackedInstance use(InetAddress address, long nanos, TrackedInstance[] serving, long now) {
        Choice last = choices.remove(address);
        Choice next = last != null && last.holds(now)
                // Two Services of one app may have different durations.
                ? new Choice(last.instance(), now + Math.max(nanos, last.until() - now))
                : new Choice(highestHash(address, serving), now + nanos);
        makeRoom(now);
        choices.put(address, next);
        return next.instance();
    }

    private void makeRoom(long now) {
        Iterator<Choice> oldestFirst = choices.values().iterator();
        while (oldestFirst.hasNext() && (!oldestFirst.next().holds(now) || choices.size() >= MAX_ADDRESSES)) {
            oldestFirst.remove();
        }
    }

    private static TrackedInstance highestHash(InetAddress address, TrackedInstance[] serving) {
        TrackedInstance best = serving[0];
        double highest = -1;
        for (TrackedInstance instance : serving) {
            double hash = AddressHash.of(address, instance.id());
            if (hash > highest) {
                best = instance;
                highest = hash;
            }
        }
        return best;
    }
}
