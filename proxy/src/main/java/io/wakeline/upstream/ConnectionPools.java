package io.wakeline.upstream;

import io.netty.channel.EventLoop;
import io.wakeline.exchange.side.UpstreamDialer;
import io.wakeline.exchange.side.UpstreamSide;
import io.wakeline.hold.TrackedInstance;
import io.wakeline.net.fastpath.Transport;
import io.wakeline.settings.value.Protocol;
import io.wakeline.tls.UpstreamTls;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Makes each event loop's dialer, and keeps the little that loops share about an instance. */
public final class ConnectionPools {
    public static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(10);

    private static final long SWEEP_MILLIS = 500;

    private final Transport transport;
    private final UpstreamTls tls;
    private final Duration handshakeTimeout;
    private final Map<TrackedInstance, ConnectionStarvationGuard> limiters =
            Collections.synchronizedMap(new WeakHashMap<>());

    public ConnectionPools(Transport transport) {
        this(transport, UpstreamTls.ofJdk(), HANDSHAKE_TIMEOUT);
    }

    public ConnectionPools(Transport transport, UpstreamTls tls, Duration handshakeTimeout) {
        this.transport = transport;
        this.tls = tls;
        this.handshakeTimeout = handshakeTimeout;
    }

    public UpstreamDialer dialerFor(EventLoop loop) {
        LoopPools pools = new LoopPools(new Connector(transport, loop));
        transport.sockets().whenScarce(() -> loop.execute(pools::closeSpareConnections));
        return pools;
    }

    private record PoolKey(
            TrackedInstance instance,
            boolean http2,
            @Nullable TlsTarget tls) {}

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
            TlsTarget target = protocol == Protocol.HTTPS ? TlsTarget.of(listener, tls, handshakeTimeout) : null;
            PoolKey poolKey = new PoolKey(instance, listener.wantsHttp2(), target);
            ConnectionPool pool = pools.get(poolKey);
            if (pool == null) {
                if (pools.isEmpty()) {
                    sweepLater();
                }
                pool = poolKey.http2()
                        ? new Http2Pool(connector, instance, target)
                        : new Http1Pool(
                                connector,
                                instance,
                                target,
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
