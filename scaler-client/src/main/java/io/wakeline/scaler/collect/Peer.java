package io.wakeline.scaler.collect;

import io.wakeline.sync.SyncCall;

/**
 * An interceptor that may have requests.
 *
 * @param incarnation differs after a restart; empty for the collector's own, which cannot restart without it
 * @param ready whether the platform sends it traffic
 * @param terminating whether it is within the grace that it has to finish its requests
 */
public record Peer(String name, String incarnation, SyncCall sync, boolean ready, boolean terminating) {}
