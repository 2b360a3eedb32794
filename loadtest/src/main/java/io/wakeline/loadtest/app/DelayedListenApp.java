package io.wakeline.loadtest.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Answers every request with the instant at which it opened its port.
 *
 * <p>Its arguments are two files. It adds a line to the first when it starts, and keeps its port closed until the
 * second exists.
 */
public final class DelayedListenApp {
    private static final int BACKLOG = 65_535;
    private static final int WARM_UP_CONNECTIONS = 150;

    private DelayedListenApp() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Files.writeString(Path.of(args[0]), ProcessHandle.current().pid() + "\n", StandardOpenOption.APPEND);
        // The server writes head and body apart, which with Nagle's algorithm costs a delayed ACK of 40 ms.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        System.setProperty("sun.net.httpserver.maxIdleConnections", String.valueOf(BACKLOG));
        warmUp();
        while (!Files.exists(Path.of(args[1]))) {
            Thread.sleep(10);
        }
        serve(Integer.parseInt(System.getenv("PORT")));
    }

    /** Runs the serving code on another port, so that loading and compiling it is not charged to Wakeline. */
    private static void warmUp() throws IOException {
        HttpServer server = serve(0);
        for (int i = 0; i < WARM_UP_CONNECTIONS; i++) {
            try (Socket socket = new Socket()) {
                socket.connect(server.getAddress());
                // Both kinds, since the server loads classes for 5 ms at its first request on a kept connection.
                String request = "GET / HTTP/1.1\r\nHost: app\r\n";
                socket.getOutputStream()
                        .write((request + "\r\n" + request + "Connection: close\r\n\r\n").getBytes(UTF_8));
                socket.getInputStream().readAllBytes();
            }
        }
        server.stop(0);
    }

    private static HttpServer serve(int port) throws IOException {
        AtomicReference<Instant> opened = new AtomicReference<>();
        HttpServer server = HttpServer.create();
        server.createContext("/", exchange -> {
            try (exchange) {
                byte[] body = String.valueOf(opened.get()).getBytes(UTF_8);
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        opened.set(Instant.now());
        server.bind(address, BACKLOG);
        server.start();
        return server;
    }
}
