package io.wakeline.exchange.side;

import io.wakeline.hold.TrackedInstance;
import io.wakeline.settings.value.Protocol;

/** Finds or opens a connection to an instance, for one event loop. A request waits here only for a handshake. */
public interface UpstreamDialer {
    /** Calls the listener back, at once if a pooled connection is at hand. */
    void dial(TrackedInstance instance, Protocol protocol, UpstreamSide.Listener listener);
}
