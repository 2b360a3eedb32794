package io.wakeline.tools.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** One example app, run as a process of its own. Like any app, it knows nothing of Wakeline but {@code PORT}. */
final class DemoApp {
    static final String READY_PATH = "/ready";
    static final Duration SLOW_START = Duration.ofSeconds(3);
    static final int EVENTS = 5;

    private static final int BACKLOG = 4096;
    private static final AtomicLong SERVED = new AtomicLong();

    private DemoApp() {}

    public static void main(String[] args) throws IOException {
        String name = args[0];
        if (name.equals("slow")) {
            System.out.println("Warming up");
            pause(SLOW_START);
        }
        HttpHandler handler =
                switch (name) {
                    case "stuck" -> unanswered -> {};
                    case "stream" -> DemoApp::stream;
                    default -> exchange -> hello(name, exchange);
                };
        // The server writes headers and body apart, and Nagle's algorithm would put 40 ms between them.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        int port = Integer.parseInt(System.getenv("PORT"));
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), BACKLOG);
        server.createContext("/", handler);
        server.createContext(READY_PATH, exchange -> answer(exchange, "ready\n"));
        server.setExecutor(Executors.newCachedThreadPool());
        server.start();
    }

    private static void hello(String name, HttpExchange exchange) throws IOException {
        long pid = ProcessHandle.current().pid();
        answer(exchange, "Hello from " + name + ": process " + pid + ", request " + SERVED.incrementAndGet() + "\n");
    }

    private static void answer(HttpExchange exchange, String text) throws IOException {
        try (exchange) {
            exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
            exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
            if (exchange.getRequestMethod().equals("HEAD")) {
                exchange.sendResponseHeaders(200, -1);
                return;
            }
            byte[] body = text.getBytes(UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private static void stream(HttpExchange exchange) throws IOException {
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
            boolean headOnly = exchange.getRequestMethod().equals("HEAD");
            exchange.sendResponseHeaders(200, headOnly ? -1 : 0);
            for (int event = 1; event <= EVENTS && !headOnly; event++) {
                if (event > 1) {
                    pause(Duration.ofSeconds(1));
                }
                exchange.getResponseBody().write(("data: event " + event + " of " + EVENTS + "\n\n").getBytes(UTF_8));
                exchange.getResponseBody().flush();
            }
        }
    }

    private static void pause(Duration time) throws InterruptedIOException {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }
}
