package io.wakeline.exchange;

import io.wakeline.app.AppId;
import io.wakeline.app.PortRoute;
import io.wakeline.exchange.reply.LocalReply;
import io.wakeline.hold.AddressHash;
import io.wakeline.hold.AdmissionResult;
import io.wakeline.hold.QueueEntry;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.TrackedInstance;
import io.wakeline.hold.TrafficSplit;
import io.wakeline.route.Fallbacks;
import io.wakeline.route.RouteTable;
import java.net.InetAddress;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Leads one request or TCP connection to its app, to a revision of that, and to the port on its instances. {@link
 * Destination} adds what only HTTP has. Belongs to the exchange's event loop.
 */
sealed class QueueSelector permits Destination {
    /** {@code avoided} is how the request would have ended without it. */
    private record Fallback(AppId app, LocalReply avoided) {}

    private final Supplier<RouteTable<TrafficSplit>> routes;
    private final InetAddress peer;
    private final @Nullable PortRoute portRoute;
    private @Nullable RouteTable<TrafficSplit> table;
    private @Nullable TrafficSplit split;
    private @Nullable Fallback fallback;

    QueueSelector(Supplier<RouteTable<TrafficSplit>> routes, InetAddress peer, @Nullable PortRoute portRoute) {
        this.routes = routes;
        this.peer = peer;
        this.portRoute = portRoute;
    }

    final @Nullable TrafficSplit split() {
        return split;
    }

    /** Looks the app up, and tells whether the routes have changed since the last time. */
    final boolean find(long now) {
        RouteTable<TrafficSplit> before = table;
        table = routes.get();
        split = fallback == null ? lookUp(table, now) : table.find(fallback.app());
        return table != before;
    }

    @Nullable
    TrafficSplit lookUp(RouteTable<TrafficSplit> table, long now) {
        if (portRoute == null) {
            return null;
        }
        List<AppId> apps =
                portRoute.takeover().isPresent() ? portRoute.takeover().get().apps() : List.of();
        return apps.size() <= 1
                ? table.find(portRoute.app())
                : AppBalancer.choose(
                        apps, table, byAddress() ? peer : null, one -> queueOfClient(one, now) != null, now);
    }

    /** A revision of the app that was found, or null if there is none that can be spoken to. */
    final @Nullable RevisionQueue pick(long now) {
        RevisionQueue queue = split == null ? null : pickFrom(split, now);
        return queue != null && canUse(queue, instancePort()) ? queue : null;
    }

    private RevisionQueue pickFrom(TrafficSplit split, long now) {
        RevisionQueue known = split.hasChoice() ? queueOfClient(split, now) : null;
        if (known != null) {
            return known;
        }
        return byAddress() ? split.pick(AddressHash.of(peer, "")) : split.pick();
    }

    /** The revision that this client has used and should stay with, if it still has traffic. */
    @Nullable
    RevisionQueue queueOfClient(TrafficSplit split, long now) {
        return byAddress() ? split.find(queue -> queue.remembers(peer, now)) : null;
    }

    private boolean byAddress() {
        return portRoute != null && portRoute.sessionAffinity().isPresent();
    }

    /** Whether the revision understands this client on that port, or on its main one for null. */
    boolean canUse(RevisionQueue queue, @Nullable PortRoute port) {
        return true;
    }

    /** Another revision for a request that a failing one has rejected, if there is one. */
    final @Nullable RevisionQueue standInFor(RevisionQueue failing, long now) {
        return split == null ? null : split.standInFor(failing, now);
    }

    /** Offers the entry to a queue of the app that was found. */
    final AdmissionResult enqueue(RevisionQueue queue, QueueEntry entry, long now) {
        entry.from(peer, portRoute, fallback != null);
        route(entry, Objects.requireNonNull(split), queue);
        return queue.enqueue(entry, now);
    }

    void route(QueueEntry entry, TrafficSplit split, RevisionQueue queue) {
        entry.route(split, null, false);
    }

    /**
     * An ignored request and a member's call have none, since they must wake nothing, and an uptime check must see that
     * the app is down. Nor has an environment's internal Service, whose clients may expect a database.
     */
    final boolean hasFallback(RevisionQueue queue, QueueEntry entry) {
        return fallback == null
                && entry.counted()
                && (portRoute == null
                        || portRoute.takeover().map(PortRoute.Takeover::entry).orElse(true))
                && Fallbacks.of(queue.workload().revision())
                        .map(app -> routes.get().find(app))
                        .filter(other -> other.serving().stream().allMatch(one -> canUse(one, null)))
                        .isPresent();
    }

    /** Leads to the fallback of this revision from now on. */
    final void useFallback(RevisionQueue queue, LocalReply avoided, long now) {
        // The setting may have gone since it was checked. The app itself then gets one more try.
        fallback = new Fallback(
                Fallbacks.of(queue.workload().revision()).orElse(queue.id().app()), avoided);
        find(now);
    }

    final boolean usesFallback() {
        return fallback != null;
    }

    /** The answer when no revision is left. A request whose fallback has gone ends as it would have without one. */
    final LocalReply noRoute(LocalReply usual) {
        return fallback == null ? usual : fallback.avoided();
    }

    /** What names the port on the instances; null for their main one. */
    final @Nullable PortRoute instancePort() {
        return fallback == null ? portRoute : null;
    }

    /** The instance on the port that the client is led to, or null if it has no such port. */
    final @Nullable TrackedInstance target(TrackedInstance instance) {
        PortRoute port = instancePort();
        return port == null ? instance : instance.forPort(port);
    }

    final boolean isMainPortOf(TrackedInstance instance) {
        return target(instance) == instance;
    }
}
