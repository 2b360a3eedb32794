package io.wakeline.upstream;

import io.wakeline.exchange.side.UpstreamSide;
import io.wakeline.hold.TrackedInstance;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One event loop's HTTP/2 connections to one instance. Another is opened when all are at their stream limit. */
final class Http2Pool implements ConnectionPool {
    private final Connector connector;
    final TrackedInstance instance;
    final @Nullable TlsTarget tls;
    private final List<Http2UpstreamConnection> shared = new ArrayList<>();
    private final Set<Http2UpstreamConnection> exclusive = new HashSet<>();
    final PinnedIdleTimeout pins;

    /** What the instance last allowed, as the guess for a connection whose SETTINGS have not come yet. */
    private int streamLimit = 100;

    Http2Pool(Connector connector, TrackedInstance instance, @Nullable TlsTarget tls) {
        this.connector = connector;
        this.instance = instance;
        this.tls = tls;
        this.pins = new PinnedIdleTimeout(instance);
    }

    @Override
    public void dial(UpstreamSide.Listener listener) {
        boolean shareable = listener.reuse().shared();
        for (Http2UpstreamConnection connection : shareable ? shared : List.<Http2UpstreamConnection>of()) {
            if (connection.hasRoom(streamLimit)) {
                connection.assign(listener);
                return;
            }
        }
        Http2UpstreamConnection connection = Http2UpstreamConnection.of(this, connector.writeBudget, shareable);
        (shareable ? shared : exclusive).add(connection);
        connection.assign(listener);
        connection.connect(connector);
    }

    void streamLimit(int limit) {
        streamLimit = Math.max(1, limit);
    }

    void closed(Http2UpstreamConnection connection) {
        shared.remove(connection);
        exclusive.remove(connection);
        pins.remove(connection);
    }

    @Override
    public int keepIdle(int max) {
        return pins.keep(max);
    }

    @Override
    public boolean sweep() {
        List.copyOf(shared).forEach(Http2UpstreamConnection::sweep);
        List.copyOf(exclusive).forEach(Http2UpstreamConnection::sweep);
        pins.sweep();
        return shared.isEmpty() && exclusive.isEmpty();
    }
}
