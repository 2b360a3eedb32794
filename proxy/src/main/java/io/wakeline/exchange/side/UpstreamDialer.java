package io.wakeline.exchange.side;

import io.netty.channel.socket.DuplexChannel;
import io.wakeline.hold.TrackedInstance;
import io.wakeline.settings.value.Protocol;

/** Finds or opens a connection to an instance, for one event loop. A request waits here only for a handshake. */
public interface UpstreamDialer {
    /** Waits for a socket of its own. */
    interface SocketListener extends ConnectListener {
        void connected(DuplexChannel instance);
    }

    /** Calls the listener back, at once if a pooled connection is at hand. */
    void dial(TrackedInstance instance, Protocol protocol, UpstreamSide.Listener listener);

    /** Opens a plain connection, and hands it over with an empty pipeline. */
    void connect(TrackedInstance instance, SocketListener listener);
}
