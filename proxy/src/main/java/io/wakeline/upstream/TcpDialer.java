package io.wakeline.upstream;

import io.netty.channel.socket.DuplexChannel;
import io.wakeline.exchange.side.UpstreamDialer.SocketListener;
import io.wakeline.hold.TrackedInstance;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Opens one event loop's plain connections to instances. Each serves one client, so none is pooled. */
final class TcpDialer {
    private final Connector connector;
    private final Map<TrackedInstance, ConnectThrottle<SocketListener>> throttles = new WeakHashMap<>();

    TcpDialer(Connector connector) {
        this.connector = connector;
    }

    void connect(TrackedInstance instance, SocketListener listener) {
        throttles
                .computeIfAbsent(instance, key -> new ConnectThrottle<>(connector, key.address(), TcpDialer::opened))
                .add(listener, true);
    }

    private static void opened(DuplexChannel channel, @Nullable SocketListener listener) {
        if (listener == null) {
            channel.close();
        } else {
            listener.connected(channel);
        }
    }
}
