package io.wakeline.http1;

import io.wakeline.app.AppId;
import io.wakeline.app.PortRoute;
import io.wakeline.settings.value.Protocol;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** A port of a {@link ProxyFixture} that leads to its app alone. Closing it closes the fixture. */
final class TcpPort implements AutoCloseable {
    static final AppId APP = new AppId("test", "app");

    final ProxyFixture proxy;
    private final InetSocketAddress address;
    private final List<RawConnection> clients = new CopyOnWriteArrayList<>();

    /** A port that says itself that it carries TCP. */
    TcpPort(ProxyFixture proxy) {
        this(proxy, new PortRoute(APP, "", false, Optional.of(Protocol.TCP)));
    }

    TcpPort(ProxyFixture proxy, PortRoute route) {
        this.proxy = proxy;
        try {
            InetSocketAddress any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
            address = (InetSocketAddress) proxy.listener
                    .bindRouted(any, () -> Optional.of(route))
                    .orElseThrow()
                    .localAddress();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    int number() {
        return address.getPort();
    }

    RawConnection connect() throws IOException {
        RawConnection client = new RawConnection(new Socket(address.getAddress(), address.getPort()));
        clients.add(client);
        return client;
    }

    /** The app's end of the next connection that is passed on. It greets, which tells that from one given up. */
    RawConnection accept(RawConnection client) throws IOException {
        RawConnection app = proxy.instance.acceptAny().send("hello");
        client.expect("hello");
        return app;
    }

    @Override
    public void close() throws Exception {
        try (proxy) {
            for (RawConnection client : clients) {
                if (!client.isClosed()) {
                    client.reset();
                }
            }
        }
    }
}
