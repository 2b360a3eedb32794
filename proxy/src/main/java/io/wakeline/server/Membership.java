package io.wakeline.server;

import io.wakeline.platform.Leadership;
import io.wakeline.scaler.collect.Peer;
import java.util.List;
import java.util.function.Function;

/**
 * One interceptor's place in its installation.
 *
 * @param peers given this interceptor, lists it with all the others
 */
public record Membership(String self, Leadership leadership, Function<Peer, List<Peer>> peers) {
    static final Membership ALONE = new Membership("local", Leadership.ALONE, List::of);

    /** Whether other interceptors may exist. */
    boolean shared() {
        return leadership != Leadership.ALONE;
    }
}
