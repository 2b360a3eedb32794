package io.wakeline.loadtest.app;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Executors;

/** Takes a fixed time over each POST, however many there are. It adds a line to the given file when it starts. */
public final class FixedLatencyApp {
    public static final int SERVICE_MILLIS = 200;

    /** The path that it never answers. */
    public static final String NEVER = "/never";

    private static final int BACKLOG = 4096;

    private FixedLatencyApp() {}

    public static void main(String[] args) throws IOException {
        Files.writeString(Path.of(args[0]), ProcessHandle.current().pid() + "\n", StandardOpenOption.APPEND);
        // By default the server closes connections beyond 200 idle ones unannounced, which can lose the next POST.
        System.setProperty("sun.net.httpserver.maxIdleConnections", String.valueOf(BACKLOG));
        int port = Integer.parseInt(System.getenv("PORT"));
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), BACKLOG);
        server.setExecutor(Executors.newCachedThreadPool());
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.getRequestBody().readAllBytes();
                boolean never = exchange.getRequestURI().getPath().equals(NEVER);
                Thread.sleep(
                        never ? Long.MAX_VALUE : exchange.getRequestMethod().equals("POST") ? SERVICE_MILLIS : 0);
                exchange.sendResponseHeaders(200, -1);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        server.start();
    }
}
