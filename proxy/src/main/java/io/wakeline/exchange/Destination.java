package io.wakeline.exchange;

import io.wakeline.app.PortRoute;
import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.head.OutboundHead;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.exchange.head.RevisionCookie;
import io.wakeline.exchange.side.ClientSide;
import io.wakeline.exchange.side.UpstreamDialer;
import io.wakeline.exchange.side.UpstreamSide;
import io.wakeline.hold.AdmissionResult;
import io.wakeline.hold.QueueEntry;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.TrackedInstance;
import io.wakeline.hold.TrafficSplit;
import io.wakeline.route.RouteTable;
import io.wakeline.settings.value.Protocol;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where one request goes: its app, by its Host or by the port that it came to, and the port on that app's instances. */
final class Destination {
    private final Supplier<RouteTable<TrafficSplit>> routes;
    final RequestHead request;
    private final boolean byHost;
    private final @Nullable PortRoute portRoute;
    final @Nullable ConnectionAffinity affinity;
    private @Nullable TrafficSplit split;

    Destination(Supplier<RouteTable<TrafficSplit>> routes, OutboundHead outbound, ClientSide client) {
        ConnectionInfo origin = outbound.origin();
        this.affinity = ConnectionAffinity.of(outbound, client);
        this.routes = routes;
        this.request = outbound.request();
        this.byHost = origin.portRoute() == null;
        this.portRoute =
                origin.portRoute() == null ? null : origin.portRoute().get().orElse(null);
    }

    @Nullable
    TrafficSplit split() {
        return split;
    }

    /** Looks the route up, and tells whether it has changed. */
    boolean find() {
        TrafficSplit before = split;
        split = lookUp();
        return !Objects.equals(split, before);
    }

    private @Nullable TrafficSplit lookUp() {
        if (byHost) {
            return routes.get().find(request.authority(), request.target(), request);
        }
        return portRoute == null ? null : routes.get().find(portRoute.app());
    }

    /** The revision for the request, or null if it has no route to one that speaks HTTP. */
    @Nullable
    RevisionQueue pick() {
        RevisionQueue queue = split == null ? null : pickFrom(split);
        boolean declaredHttp = portRoute != null && portRoute.protocol().isPresent();
        return queue != null && queue.limits().protocol() == Protocol.TCP && !declaredHttp ? null : queue;
    }

    private RevisionQueue pickFrom(TrafficSplit split) {
        RevisionQueue pinned = affinity == null ? null : affinity.pinnedQueue(split);
        if (pinned != null) {
            return pinned;
        }
        String cookie = split.stickyCookie();
        return split.pick(cookie == null ? null : RevisionCookie.read(request.headers(), cookie));
    }

    /** Offers the request to a queue of the app that was found. */
    AdmissionResult enqueue(RevisionQueue queue, QueueEntry entry, long now) {
        TrackedInstance preferred = affinity == null ? null : affinity.pinnedInstance(queue);
        entry.route(Objects.requireNonNull(split), preferred, request.ignoredBy(queue));
        return queue.enqueue(entry, now);
    }

    boolean isMainPortOf(TrackedInstance instance) {
        return portRoute == null || instance.forPort(portRoute) == instance;
    }

    Protocol protocol(TrackedInstance instance, Protocol usual) {
        Protocol ofApp = usual != Protocol.TCP && isMainPortOf(instance) ? usual : Protocol.HTTP1;
        boolean h2c = portRoute != null && portRoute.protocol().orElse(ofApp) == Protocol.H2C;
        return h2c && ofApp != Protocol.HTTPS ? Protocol.H2C : ofApp;
    }

    /** Returns false if the instance has no such port. */
    boolean dial(UpstreamDialer dialer, TrackedInstance instance, Protocol protocol, UpstreamSide.Listener listener) {
        TrackedInstance target = portRoute == null ? instance : instance.forPort(portRoute);
        if (target != null) {
            dialer.dial(target, protocol, listener);
        }
        return target != null;
    }
}
