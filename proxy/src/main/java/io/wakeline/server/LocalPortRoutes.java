package io.wakeline.server;

import io.wakeline.app.PortRoute;
import io.wakeline.app.Revision;
import io.wakeline.listen.PortListeners;
import io.wakeline.listen.TrafficListener;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.value.ListenAddress;
import io.wakeline.time.Scheduler;
import io.wakeline.time.ThreadScheduler;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the addresses open that local apps name with {@code listen}. Thread-safe. */
final class LocalPortRoutes {
    private static final Logger LOG = LoggerFactory.getLogger(LocalPortRoutes.class);
    private static final Duration RETRY = Duration.ofMillis(250);
    private static final Duration RETRY_AT_START = Duration.ofMillis(50);

    private final PortListeners listeners;
    private final Scheduler retries = new ThreadScheduler("wakeline-ports");
    private final Map<InetSocketAddress, PortRoute> announced = new HashMap<>();
    private Map<InetSocketAddress, PortRoute> wanted = Map.of();
    private volatile List<Problem> conflicts = List.of();
    private boolean serving;
    private boolean retryDue;

    LocalPortRoutes(TrafficListener listener) {
        this.listeners = new PortListeners(listener);
    }

    /** Takes each port as soon as a Wakeline that is stopping lets it go, so that clients wait and are not refused. */
    synchronized void reserve(List<Revision> revisions) {
        wanted = routesOf(revisions);
        open();
    }

    synchronized void apply(List<Revision> revisions) {
        serving = true;
        wanted = routesOf(revisions);
        conflicts = conflictsOf(revisions, wanted);
        announced.keySet().retainAll(wanted.keySet());
        open();
    }

    List<Problem> problems() {
        return Stream.concat(conflicts.stream(), listeners.problems().stream()).toList();
    }

    /** A config file with one is refused whole, but labels cannot be. */
    private static List<Problem> conflictsOf(List<Revision> revisions, Map<InetSocketAddress, PortRoute> routes) {
        List<Problem> found = new ArrayList<>();
        for (Revision revision : revisions) {
            revision.settings()
                    .get(Keys.LISTEN)
                    .map(routes::get)
                    .map(PortRoute::app)
                    .filter(owner -> !owner.equals(revision.id().app()))
                    .ifPresent(owner -> found.add(new Problem(
                            revision.id().toString(),
                            "listen: " + owner + " has that address already",
                            Problem.Kind.ROUTE_CONFLICT)));
        }
        return found;
    }

    private static Map<InetSocketAddress, PortRoute> routesOf(List<Revision> revisions) {
        Map<InetSocketAddress, PortRoute> routes = new LinkedHashMap<>();
        for (Revision revision : revisions) {
            revision.settings()
                    .get(Keys.LISTEN)
                    .ifPresent(address -> routes.putIfAbsent(
                            address, PortRoute.toMainPort(revision.id().app())));
        }
        return routes;
    }

    private void open() {
        if (serving) {
            listeners.open(wanted);
            wanted.forEach(this::announce);
        } else {
            listeners.openIfFree(wanted);
        }
        if (!retryDue && !wanted.keySet().stream().allMatch(listeners::isOpen)) {
            retryDue = true;
            retries.after(serving ? RETRY : RETRY_AT_START, this::retry);
        }
    }

    private void announce(InetSocketAddress address, PortRoute route) {
        if (listeners.isOpen(address) && !route.equals(announced.put(address, route))) {
            LOG.info("{} is reached on {}", route.app(), ListenAddress.show(address));
        }
    }

    private synchronized void retry() {
        retryDue = false;
        open();
    }
}
