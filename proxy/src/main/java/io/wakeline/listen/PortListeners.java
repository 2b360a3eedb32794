package io.wakeline.listen;

import io.netty.channel.Channel;
import io.wakeline.app.AppId;
import io.wakeline.app.PortRoute;
import io.wakeline.problem.Problem;
import io.wakeline.settings.value.ListenAddress;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a port open for each port route. One thread at a time may call {@link #open}, and any may ask. */
public final class PortListeners {
    private static final Logger LOG = LoggerFactory.getLogger(PortListeners.class);

    /** The route stays as it is once the port has closed, so that a request that crosses the drain is still served. */
    private record OpenPort(Channel channel, String namespace, AtomicReference<Optional<PortRoute>> route) {
        /** A connection can outlive its port route, and the port can go to another namespace in the end. */
        void follow(PortRoute next) {
            route.set(Optional.of(next).filter(now -> now.app().namespace().equals(namespace)));
        }
    }

    private final TrafficListener listener;
    private final Map<InetSocketAddress, OpenPort> bound = new ConcurrentHashMap<>();
    private final Map<InetSocketAddress, Problem> failing = new ConcurrentHashMap<>();

    public PortListeners(TrafficListener listener) {
        this.listener = listener;
    }

    /** Opens exactly these ports, and retries any that was in use. The HTTP connections of one that closes are drained. */
    public void open(Map<InetSocketAddress, PortRoute> wanted) {
        open(wanted, true);
    }

    /** The same, while another process is expected to have the ports, so that a failure is no problem. */
    public void openIfFree(Map<InetSocketAddress, PortRoute> wanted) {
        open(wanted, false);
    }

    private void open(Map<InetSocketAddress, PortRoute> wanted, boolean report) {
        failing.keySet().retainAll(wanted.keySet());
        bound.forEach((address, port) -> {
            if (!wanted.containsKey(address)) {
                listener.closeRouted(port.channel()); // It waits: the same port may be wanted on another address.
            }
        });
        bound.keySet().retainAll(wanted.keySet());
        wanted.forEach((address, portRoute) -> {
            OpenPort port = bound.get(address);
            if (port == null) {
                bind(address, portRoute, report);
            } else {
                port.follow(portRoute);
            }
        });
    }

    public boolean isOpen(InetSocketAddress address) {
        return bound.containsKey(address);
    }

    public Set<Integer> ports() {
        return bound.keySet().stream().map(InetSocketAddress::getPort).collect(Collectors.toSet());
    }

    /** The ports that could not be opened. */
    public List<Problem> problems() {
        return List.copyOf(failing.values());
    }

    private void bind(InetSocketAddress address, PortRoute first, boolean report) {
        AppId app = first.app();
        try {
            AtomicReference<Optional<PortRoute>> route = new AtomicReference<>(Optional.of(first));
            listener.bindRouted(address, route::get)
                    .ifPresent(channel -> bound.put(address, new OpenPort(channel, app.namespace(), route)));
            failing.remove(address);
        } catch (IOException e) {
            String why = String.valueOf(e.getMessage()).replaceFirst(".*: ", "").toLowerCase(Locale.ROOT);
            Problem problem = new Problem(
                    app.toString(),
                    "cannot listen on " + ListenAddress.show(address) + ", and will keep trying: " + why);
            if (report && failing.put(address, problem) == null) {
                LOG.warn("{}", problem);
            }
        }
    }
}
