package io.wakeline.loadtest.wake;

import com.sun.net.httpserver.HttpServer;
import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.TimedResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;

/** An app inside the load test's own JVM, so that its start is in no figure. */
final class EmptyAnswerApp implements AutoCloseable {
    static final int STATUS = 204;

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    EmptyAnswerApp() throws IOException {
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(STATUS, -1);
            }
        });
        server.start();
        TimedResponse.get(Loopback.url(server.getAddress().getPort())); // Loads the client's and the app's classes.
    }

    URI url() {
        return Loopback.url(server.getAddress().getPort());
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
