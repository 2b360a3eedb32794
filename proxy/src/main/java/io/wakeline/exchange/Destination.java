package io.wakeline.exchange;

import io.netty.handler.codec.http.HttpHeaders;
import io.wakeline.app.PortRoute;
import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.head.OutboundHead;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.exchange.head.StickyCookies;
import io.wakeline.exchange.side.ClientSide;
import io.wakeline.exchange.side.UpstreamDialer;
import io.wakeline.exchange.side.UpstreamSide;
import io.wakeline.hold.QueueEntry;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.TrackedInstance;
import io.wakeline.hold.TrafficSplit;
import io.wakeline.route.RouteMatch;
import io.wakeline.route.RouteTable;
import io.wakeline.settings.value.Protocol;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where one HTTP request goes, and in which protocol. Its Host, its cookies and its sign-in have a say. */
final class Destination extends QueueSelector {
    final RequestHead request;
    final @Nullable ConnectionAffinity affinity;
    private final OutboundHead outbound;

    /** The path of the route that it took, which still stands at a fallback. An app's own port matches none. */
    private String prefix = "/";

    Destination(Supplier<RouteTable<TrafficSplit>> routes, OutboundHead outbound, ClientSide client) {
        super(routes, outbound.origin().peer(), portRouteOf(outbound.origin()));
        this.affinity = ConnectionAffinity.of(outbound, client);
        this.request = outbound.request();
        this.outbound = outbound;
    }

    private static @Nullable PortRoute portRouteOf(ConnectionInfo origin) {
        return origin.portRoute() == null ? null : origin.portRoute().get().orElse(null);
    }

    @Override
    @Nullable
    TrafficSplit lookUp(RouteTable<TrafficSplit> table, long now) {
        if (outbound.origin().portRoute() != null) {
            return super.lookUp(table, now);
        }
        RouteMatch<TrafficSplit> match = table.match(request.authority(), request.target(), request);
        if (match == null) {
            return null;
        }
        prefix = match.prefix();
        return match.target();
    }

    /** What this revision wants removed from the request's path, if anything. */
    @Nullable
    String prefixToStrip(RevisionQueue queue) {
        return queue.limits().stripPrefix() && !prefix.equals("/") ? prefix : null;
    }

    @Override
    @Nullable
    RevisionQueue queueOfClient(TrafficSplit split, long now) {
        RevisionQueue queue = affinity == null ? null : affinity.pinnedQueue(split);
        if (queue == null && !usesFallback()) {
            queue = StickyCookies.queueIn(split, request);
        }
        return queue != null ? queue : super.queueOfClient(split, now);
    }

    @Override
    boolean canUse(RevisionQueue queue, @Nullable PortRoute port) {
        boolean declaredHttp = port != null && port.protocol().isPresent();
        return declaredHttp || queue.limits().protocol() != Protocol.TCP;
    }

    @Override
    void route(QueueEntry entry, TrafficSplit split, RevisionQueue queue) {
        entry.route(split, affinity == null ? null : affinity.pinnedInstance(queue), request.ignoredBy(queue));
        entry.stickTo(usesFallback() ? null : StickyCookies.instanceDigest(split, request));
    }

    /** A fallback sets none. It answers on the first app's host, where they could replace that app's own. */
    void setCookies(RevisionQueue queue, TrackedInstance instance, HttpHeaders response) {
        TrafficSplit split = split();
        if (split != null && !usesFallback()) {
            StickyCookies.write(split, queue, instance, outbound, response);
        }
    }

    Protocol protocol(TrackedInstance instance, Protocol usual) {
        PortRoute port = instancePort();
        if (port != null && port.takeover().isPresent()) {
            return outbound.fromHttp2() ? Protocol.H2C : Protocol.HTTP1;
        }
        Protocol ofApp = usual != Protocol.TCP && isMainPortOf(instance) ? usual : Protocol.HTTP1;
        boolean h2c = port != null && port.protocol().orElse(ofApp) == Protocol.H2C;
        return h2c && ofApp != Protocol.HTTPS ? Protocol.H2C : ofApp;
    }

    /** Returns false if the instance has no such port. */
    boolean dial(UpstreamDialer dialer, TrackedInstance instance, Protocol protocol, UpstreamSide.Listener listener) {
        TrackedInstance target = target(instance);
        if (target != null) {
            dialer.dial(target, protocol, listener);
        }
        return target != null;
    }
}
