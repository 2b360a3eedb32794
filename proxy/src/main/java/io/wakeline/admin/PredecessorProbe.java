package io.wakeline.admin;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Finds out whether an admin port of this machine belongs to a Wakeline that is stopping. */
public final class PredecessorProbe {
    /** In the answer to {@code /readyz} during a drain. */
    static final String HEADER = "Wakeline-Stopping";

    private static final int TIMEOUT_MILLIS = 2000;
    private static final int MAX_RESPONSE_BYTES = 1024;

    private PredecessorProbe() {}

    public static boolean isStopping(InetSocketAddress admin) {
        if (isFree(admin)) {
            return false;
        }
        InetAddress host =
                admin.getAddress().isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : admin.getAddress();
        try (Socket socket = new Socket()) {
            socket.bind(new InetSocketAddress(host, 0)); // Fails unless the address is this machine's.
            socket.connect(new InetSocketAddress(host, admin.getPort()), TIMEOUT_MILLIS);
            socket.setSoTimeout(TIMEOUT_MILLIS);
            socket.getOutputStream()
                    .write("GET /readyz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n".getBytes(US_ASCII));
            return new String(socket.getInputStream().readNBytes(MAX_RESPONSE_BYTES), US_ASCII).contains(HEADER + ":");
        } catch (IOException anotherProgram) {
            return false;
        }
    }

    private static boolean isFree(InetSocketAddress address) {
        try {
            new ServerSocket(address.getPort(), 1, address.getAddress()).close();
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}
