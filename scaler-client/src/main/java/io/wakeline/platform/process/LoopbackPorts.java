package io.wakeline.platform.process;

import io.wakeline.probe.Prober;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Ports on this machine, in both address families: an app that binds "localhost" may get only ::1. */
@SuppressWarnings("AddressSelection") // The addresses are literals, and both are tried.
final class LoopbackPorts {
    private static final int PORT_TRIES = 100;

    private LoopbackPorts() {}

    static InetSocketAddress address(int port) {
        return new InetSocketAddress("127.0.0.1", port);
    }

    static InetSocketAddress ipv6Address(int port) {
        return new InetSocketAddress("::1", port);
    }

    /** A port that nothing is bound to, on any address, and that is not {@code reserved} to an app yet to bind it. */
    static int freePort(IntPredicate reserved) throws IOException {
        for (int i = 0; i < PORT_TRIES; i++) {
            try (Socket socket = new Socket(Proxy.NO_PROXY)) {
                socket.bind(new InetSocketAddress(0));
                if (!reserved.test(socket.getLocalPort())) {
                    return socket.getLocalPort();
                }
            }
        }
        throw new IOException("there is no free port");
    }

    /** See {@link ListeningSockets#include}. */
    static boolean listed(int port) {
        return ListeningSockets.include(address(port)) || ListeningSockets.include(ipv6Address(port));
    }

    /** Connects, and waits for the answer. */
    static boolean accepts(Prober prober, int port) {
        return Stream.of(address(port), ipv6Address(port))
                .anyMatch(address ->
                        prober.accepts(address, Prober.CONNECT_TIMEOUT).join());
    }
}
