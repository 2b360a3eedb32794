package io.wakeline.exchange;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponse;
import io.wakeline.exchange.head.ConnectionAuth;
import io.wakeline.exchange.head.ForwardingHeaderFilter;
import io.wakeline.exchange.head.OutboundHead;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.exchange.side.ClientSide;
import io.wakeline.exchange.side.PinnedConnection;
import io.wakeline.exchange.side.PinnedConnections;
import io.wakeline.exchange.side.PinnedConnections.Pin;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.TrackedInstance;
import io.wakeline.hold.TrafficSplit;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Leads one request to the connection that its client has authenticated, or is authenticating, with {@link
 * ConnectionAuth}.
 *
 * <p>A proxy's connection, and any in HTTP/2, may carry many users, and two of them may have one address. So there a
 * connection is kept only from a challenge to the next credentials, and never once it is authenticated.
 */
final class ConnectionAffinity {
    private final PinnedConnections pins;
    private final @Nullable String user;
    private boolean pinned;
    private boolean challenged;

    private ConnectionAffinity(PinnedConnections pins, @Nullable String user, boolean authenticates) {
        this.pins = pins;
        this.user = user;
        this.pinned = authenticates;
    }

    /** Null for a request that may use any connection. */
    static @Nullable ConnectionAffinity of(OutboundHead outbound, ClientSide client) {
        if (!outbound.authenticatesConnection() && client.pins().isEmpty()) {
            return null;
        }
        String user = proxiedFor(outbound.request());
        boolean shared = !user.isEmpty() || !client.ownsSocket();
        return shared && !outbound.authenticatesConnection()
                ? null
                : new ConnectionAffinity(client.pins(), shared ? user : null, outbound.authenticatesConnection());
    }

    /** Empty without a proxy. Trusted or not: a false claim only costs a client its own authentication. */
    private static String proxiedFor(RequestHead request) {
        StringBuilder user = new StringBuilder();
        for (Map.Entry<String, String> field : request.headers()) {
            if (ForwardingHeaderFilter.includes(field.getKey())
                    || HttpHeaderNames.VIA.contentEqualsIgnoreCase(field.getKey())) {
                user.append(field.getValue()).append('\n');
            }
        }
        String text = user.toString();
        // It is kept with the connection, and outside any budget.
        return text.length() <= 256 ? text : Integer.toHexString(text.hashCode());
    }

    /** The revision that has the client's connection, if it still has traffic. */
    @Nullable
    RevisionQueue pinnedQueue(TrafficSplit split) {
        Pin pin = pins.find(user, split.serving()::contains);
        return pin == null ? null : pin.queue();
    }

    @Nullable
    TrackedInstance pinnedInstance(RevisionQueue queue) {
        Pin pin = pins.find(user, queue::equals);
        return pin == null ? null : pin.instance();
    }

    /** The client's connection to this instance. One to another instance of the revision is given up. */
    @Nullable
    PinnedConnection take(RevisionQueue queue, TrackedInstance instance) {
        Pin pin = pins.find(user, queue::equals);
        if (pin == null) {
            return null;
        }
        pins.remove(pin);
        if (pin.instance() != instance) {
            pin.connection().close();
            return null;
        }
        pinned = true;
        return pin.connection();
    }

    /** Whether the request's connection must be its client's alone. */
    boolean pinned() {
        return pinned;
    }

    void responded(HttpResponse head) {
        challenged = pinned && ConnectionAuth.continues(head);
    }

    boolean challenged() {
        return challenged;
    }

    boolean keep(RevisionQueue queue, TrackedInstance instance, PinnedConnection connection) {
        return (user == null || challenged) && pins.add(new Pin(queue, instance, user, connection));
    }
}
