package io.wakeline.platform.process;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/** Ports on this machine, in both address families: an app that binds "localhost" may get only ::1. */
final class LoopbackPorts {
    private static final List<String> ADDRESSES = List.of("127.0.0.1", "::1");
    private static final int CONNECT_MILLIS = 1000;
    private static final int PORT_TRIES = 100;

    private LoopbackPorts() {}

    static InetSocketAddress address(int port) {
        return new InetSocketAddress(ADDRESSES.get(0), port);
    }

    /** A port that nothing is bound to, on any address, and that is not {@code promised} to an app yet to bind it. */
    static int freePort(IntPredicate promised) throws IOException {
        for (int i = 0; i < PORT_TRIES; i++) {
            try (Socket socket = new Socket(Proxy.NO_PROXY)) {
                socket.bind(new InetSocketAddress(0));
                if (!promised.test(socket.getLocalPort())) {
                    return socket.getLocalPort();
                }
            }
        }
        throw new IOException("there is no free port");
    }

    static boolean accepts(int port) {
        Optional<Socket> socket = connect(port);
        socket.ifPresent(LoopbackPorts::close);
        return socket.isPresent();
    }

    static boolean refuses(InetSocketAddress address) {
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.connect(address, CONNECT_MILLIS);
            return socket.getLocalPort() == address.getPort(); // It reached itself, so nothing listens.
        } catch (IOException e) {
            return e instanceof ConnectException;
        }
    }

    static Optional<Socket> connect(int port) {
        for (String address : ADDRESSES) {
            Socket socket = new Socket(Proxy.NO_PROXY);
            try {
                socket.connect(new InetSocketAddress(address, port), CONNECT_MILLIS);
                if (socket.getLocalPort() != port) {
                    return Optional.of(socket);
                }
                // The kernel picked the very port as the source, and the socket reached itself (RFC 9293, 3.5).
                // A reset leaves no TIME_WAIT behind to keep the app from binding.
                socket.setSoLinger(true, 0);
                close(socket);
            } catch (IOException refused) {
                close(socket);
            }
        }
        return Optional.empty();
    }

    static void close(Socket socket) {
        try {
            socket.close();
        } catch (IOException ignored) {
            // The descriptor is released all the same.
        }
    }
}
