package io.wakeline.scaler.collect;

import java.net.InetSocketAddress;

/**
 * Another interceptor, as the platform sees it.
 *
 * @param life differs after a restart
 */
public record DiscoveredPeer(String name, String life, InetSocketAddress address, boolean ready, boolean terminating) {}
