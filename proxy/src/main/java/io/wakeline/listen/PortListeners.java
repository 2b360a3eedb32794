package io.wakeline.listen;

import io.netty.channel.Channel;
import io.wakeline.app.AppId;
import io.wakeline.app.PortRoute;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a port open for each port route. One thread at a time may call {@link #open}. */
public final class PortListeners {
    private static final Logger LOG = LoggerFactory.getLogger(PortListeners.class);

    private final TrafficListener listener;
    private final InetAddress address;
    private final Map<Integer, Channel> bound = new HashMap<>();
    private final Set<Integer> failing = new HashSet<>();
    private volatile Map<Integer, PortRoute> portRoutes = Map.of();

    public PortListeners(TrafficListener listener, InetAddress address) {
        this.listener = listener;
        this.address = address;
    }

    /** Opens exactly these ports, and retries any that was in use. A connection to one that closes has no route. */
    public void open(Map<Integer, PortRoute> wanted) {
        portRoutes = wanted;
        failing.retainAll(wanted.keySet());
        bound.forEach((port, channel) -> {
            if (!wanted.containsKey(port)) {
                channel.close();
            }
        });
        bound.keySet().retainAll(wanted.keySet());
        wanted.forEach((port, portRoute) -> {
            if (!bound.containsKey(port)) {
                bind(port, portRoute.app());
            }
        });
    }

    private void bind(int port, AppId app) {
        try {
            // A connection can outlive its port route, and the port can go to another namespace in the end.
            Supplier<Optional<PortRoute>> portRoute = () -> Optional.ofNullable(portRoutes.get(port))
                    .filter(now -> now.app().namespace().equals(app.namespace()));
            listener.bindServicePort(new InetSocketAddress(address, port), portRoute)
                    .ifPresent(channel -> bound.put(port, channel));
        } catch (IOException e) {
            if (failing.add(port)) {
                String why = e.getMessage();
                LOG.warn("{}: cannot listen on port {} for its Service, and will keep trying: {}", app, port, why);
            }
        }
    }
}
