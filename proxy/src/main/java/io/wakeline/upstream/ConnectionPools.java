package io.wakeline.upstream;

import io.netty.channel.EventLoop;
import io.wakeline.exchange.side.UpstreamDialer;
import io.wakeline.exchange.side.UpstreamSide;
import io.wakeline.hold.TrackedInstance;
import io.wakeline.net.fastpath.Transport;
import io.wakeline.settings.value.Protocol;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;

/** Makes each event loop's dialer, and keeps the little that loops share about an instance. */
public final class ConnectionPools {
    private static final long SWEEP_MILLIS = 500;

    private final Transport transport;
    private final Map<TrackedInstance, ConnectionStarvationGuard> limiters =
            Collections.synchronizedMap(new WeakHashMap<>());

    public ConnectionPools(Transport transport) {
        this.transport = transport;
    }

    public UpstreamDialer dialerFor(EventLoop loop) {
        LoopPools pools = new LoopPools(new Connector(transport, loop));
        transport.sockets().whenScarce(() -> loop.execute(pools::closeSpareConnections));
        return pools;
    }

    private record PoolKey(TrackedInstance instance, Protocol protocol) {}

    private final class LoopPools implements UpstreamDialer {
        private final Connector connector;
        private final TcpDialer tcp;
        private final Map<PoolKey, ConnectionPool> pools = new HashMap<>();

        LoopPools(Connector connector) {
            this.connector = connector;
            this.tcp = new TcpDialer(connector);
        }

        @Override
        public void connect(TrackedInstance instance, SocketListener listener) {
            tcp.connect(instance, listener);
        }

        @Override
        public void dial(TrackedInstance instance, Protocol protocol, UpstreamSide.Listener listener) {
            PoolKey poolKey = new PoolKey(instance, protocol);
            ConnectionPool pool = pools.get(poolKey);
            if (pool == null) {
                if (pools.isEmpty()) {
                    sweepLater();
                }
                pool = protocol == Protocol.H2C
                        ? new Http2Pool(connector, instance)
                        : new Http1Pool(
                                connector,
                                instance,
                                limiters.computeIfAbsent(instance, key -> new ConnectionStarvationGuard()));
                pools.put(poolKey, pool);
            }
            pool.dial(listener);
        }

        private void closeSpareConnections() {
            int spare = transport.sockets().forPools() / transport.loops().size();
            for (ConnectionPool pool : pools.values()) {
                spare -= pool.keepIdle(spare);
            }
        }

        private void sweepLater() {
            connector.loop.schedule(this::sweep, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
        }

        private void sweep() {
            pools.values().removeIf(ConnectionPool::sweep);
            if (!pools.isEmpty()) {
                sweepLater();
            }
        }
    }
}
