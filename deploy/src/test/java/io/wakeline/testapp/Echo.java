package io.wakeline.testapp;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Answers every request with {@code name=value} lines: pod, namespace, port, version, opened (when the port opened, in
 * microseconds since 1970), method, path, host, bytes (of the body), count (of requests so far, probes left out) and
 * beside (the slow requests that were running when it came).
 *
 * <p>{@code /slow/MILLIS} waits first, {@code /status/CODE} answers with that status, and {@code /ready} is for probes.
 * The environment may set PORTS (comma-separated; 8080), VERSION, LISTEN_AFTER_MS (from the start of main) and
 * READY_AFTER_MS (from listening; until then {@code /ready} gives 503). On SIGTERM it dies at once, so that a pod which
 * is removed with requests in flight shows as failed requests.
 */
public final class Echo {
    private static final AtomicLong COUNT = new AtomicLong();
    private static final AtomicLong SLOW = new AtomicLong();

    private Echo() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        long listenAt = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis("LISTEN_AFTER_MS"));
        System.setProperty("sun.net.httpserver.nodelay", "true");
        warmUp();
        TimeUnit.NANOSECONDS.sleep(listenAt - System.nanoTime());
        for (String port : env("PORTS", "8080").split(",", -1)) {
            serve(new InetSocketAddress(Integer.parseInt(port)));
        }
    }

    /** A JVM's first answer takes tens of milliseconds, which would be counted as Wakeline's. */
    private static void warmUp() throws IOException {
        HttpServer server = serve(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        try (Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), server.getAddress().getPort())) {
            socket.getOutputStream().write("GET /ready HTTP/1.0\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
            socket.getInputStream().readAllBytes();
        }
    }

    private static HttpServer serve(InetSocketAddress address) throws IOException {
        HttpServer server = HttpServer.create();
        server.setExecutor(Executors.newCachedThreadPool());
        Instant opened = Instant.now();
        server.bind(address, 1024);
        server.createContext("/", exchange -> {
            try (exchange) {
                answer(exchange, opened);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        server.start();
        return server;
    }

    private static void answer(HttpExchange exchange, Instant opened) throws IOException, InterruptedException {
        String path = exchange.getRequestURI().getRawPath();
        long bytes = exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
        long count = path.equals("/ready") ? COUNT.get() : COUNT.incrementAndGet();
        int status = 200;
        long beside = path.startsWith("/slow/") ? SLOW.getAndIncrement() : SLOW.get();
        if (path.startsWith("/slow/")) {
            TimeUnit.MILLISECONDS.sleep(Long.parseLong(path.substring("/slow/".length())));
            SLOW.decrementAndGet();
        } else if (path.startsWith("/status/")) {
            status = Integer.parseInt(path.substring("/status/".length()));
        } else if (path.equals("/ready") && Instant.now().isBefore(opened.plusMillis(millis("READY_AFTER_MS")))) {
            status = 503;
        }
        byte[] body = String.format(
                        Locale.ROOT,
                        "pod=%s\nnamespace=%s\nport=%s\nversion=%s\nopened=%s\nmethod=%s\npath=%s\nhost=%s\nbytes=%s\ncount=%s\nbeside=%s\n",
                        env("HOSTNAME", ""),
                        env("NAMESPACE", ""),
                        exchange.getLocalAddress().getPort(),
                        env("VERSION", ""),
                        ChronoUnit.MICROS.between(Instant.EPOCH, opened),
                        exchange.getRequestMethod(),
                        path,
                        exchange.getRequestHeaders().getFirst("Host"),
                        bytes,
                        count,
                        beside)
                .getBytes(StandardCharsets.UTF_8);
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }

    private static long millis(String variable) {
        return Long.parseLong(env(variable, "0"));
    }

    private static String env(String name, String otherwise) {
        return System.getenv().getOrDefault(name, otherwise);
    }
}
