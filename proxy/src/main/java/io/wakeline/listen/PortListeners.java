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
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a port open for each port route. One thread at a time may call {@link #open}, and any may ask. */
public final class PortListeners {
    private static final Logger LOG = LoggerFactory.getLogger(PortListeners.class);

    private final TrafficListener listener;
    private final Map<InetSocketAddress, Channel> bound = new ConcurrentHashMap<>();
    private final Map<InetSocketAddress, Problem> failing = new ConcurrentHashMap<>();
    private volatile Map<InetSocketAddress, PortRoute> portRoutes = Map.of();

    public PortListeners(TrafficListener listener) {
        this.listener = listener;
    }

    /** Opens exactly these ports, and retries any that was in use. A connection to one that closes has no route. */
    public void open(Map<InetSocketAddress, PortRoute> wanted) {
        open(wanted, true);
    }

    /** The same, while another process is expected to have the ports, so that a failure is no problem. */
    public void openIfFree(Map<InetSocketAddress, PortRoute> wanted) {
        open(wanted, false);
    }

    private void open(Map<InetSocketAddress, PortRoute> wanted, boolean report) {
        portRoutes = wanted;
        failing.keySet().retainAll(wanted.keySet());
        bound.forEach((address, channel) -> {
            if (!wanted.containsKey(address)) {
                channel.close().awaitUninterruptibly(); // The same port may be wanted on another address.
            }
        });
        bound.keySet().retainAll(wanted.keySet());
        wanted.forEach((address, portRoute) -> {
            if (!bound.containsKey(address)) {
                bind(address, portRoute.app(), report);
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

    private void bind(InetSocketAddress address, AppId app, boolean report) {
        try {
            // A connection can outlive its port route, and the port can go to another namespace in the end.
            Supplier<Optional<PortRoute>> portRoute = () -> Optional.ofNullable(portRoutes.get(address))
                    .filter(now -> now.app().namespace().equals(app.namespace()));
            listener.bindRouted(address, portRoute).ifPresent(channel -> bound.put(address, channel));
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
