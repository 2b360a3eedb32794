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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the addresses open that local apps name with {@code listen}. Thread-safe. */
final class ListenPorts {
    private static final Logger LOG = LoggerFactory.getLogger(ListenPorts.class);
    private static final Duration RETRY = Duration.ofMillis(250);

    private final PortListeners listeners;
    private final Scheduler retries = new ThreadScheduler("wakeline-ports");
    private Map<InetSocketAddress, PortRoute> wanted = Map.of();
    private boolean retryDue;

    ListenPorts(TrafficListener listener) {
        this.listeners = new PortListeners(listener);
    }

    synchronized void apply(List<Revision> revisions) {
        Map<InetSocketAddress, PortRoute> next = new LinkedHashMap<>();
        for (Revision revision : revisions) {
            revision.settings()
                    .get(Keys.LISTEN)
                    .ifPresent(address ->
                            next.put(address, PortRoute.toMainPort(revision.id().app())));
        }
        Map<InetSocketAddress, PortRoute> before = wanted;
        wanted = next;
        open();
        next.forEach((address, route) -> {
            if (!route.equals(before.get(address)) && listeners.isOpen(address)) {
                LOG.info("{} is reached on {}", route.app(), ListenAddress.show(address));
            }
        });
    }

    List<Problem> problems() {
        return listeners.problems();
    }

    private void open() {
        listeners.open(wanted);
        if (!retryDue && !listeners.problems().isEmpty()) {
            retryDue = true;
            retries.after(RETRY, this::retry);
        }
    }

    private synchronized void retry() {
        retryDue = false;
        open();
    }
}
