package io.wakeline.scaler.collect;

import java.net.InetSocketAddress;

/**
 * Another interceptor, as the platform sees it.
 *
 * @param incarnation differs after a restart
 */
public record DiscoveredPeer(
        String name, String incarnation, InetSocketAddress address, boolean ready, boolean terminating) {}
