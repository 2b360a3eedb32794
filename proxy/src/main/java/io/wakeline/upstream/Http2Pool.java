package io.wakeline.upstream;

import io.wakeline.exchange.UpstreamSide;
import io.wakeline.hold.TrackedInstance;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One event loop's HTTP/2 connections to one instance. Another is opened when all are at their stream limit. */
final class Http2Pool implements ConnectionPool {
    private final Connector connector;
    private final InetSocketAddress address;
    private final List<Http2UpstreamConnection> links = new ArrayList<>();
    private final Set<Http2UpstreamConnection> exclusive = new HashSet<>();
    private final PinnedIdleTimeout pins;

    /** What the instance last allowed, as the guess for a connection that it has not greeted yet. */
    private int streamLimit = 100;

    Http2Pool(Connector connector, TrackedInstance tracked) {
        this.connector = connector;
        this.address = tracked.address();
        this.pins = new PinnedIdleTimeout(tracked);
    }

    @Override
    public void dial(UpstreamSide.Listener listener) {
        boolean shared = listener.reuse().shared();
        for (Http2UpstreamConnection link : shared ? links : List.<Http2UpstreamConnection>of()) {
            if (link.hasRoom(streamLimit)) {
                link.lend(listener);
                return;
            }
        }
        Http2UpstreamConnection link = Http2UpstreamConnection.of(this, connector.writeBudget(), shared);
        (shared ? links : exclusive).add(link);
        link.lend(listener);
        link.connect(connector, address);
    }

    PinnedIdleTimeout pins() {
        return pins;
    }

    void greeted(int limit) {
        streamLimit = Math.max(1, limit);
    }

    void closed(Http2UpstreamConnection link) {
        links.remove(link);
        exclusive.remove(link);
        pins.remove(link);
    }

    @Override
    public int keepIdle(int most) {
        return pins.keep(most);
    }

    @Override
    public boolean sweep() {
        List.copyOf(links).forEach(Http2UpstreamConnection::sweep);
        List.copyOf(exclusive).forEach(Http2UpstreamConnection::sweep);
        pins.sweep();
        return links.isEmpty() && exclusive.isEmpty();
    }
}
