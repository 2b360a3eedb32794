package io.wakeline.admin;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.core.net.SocketAddress;
import io.wakeline.observe.Metrics;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Serves health, readiness, metrics, status and its page, on a thread that the request path does not use. */
public record AdminServer(Vertx vertx, Health health, StatusFetcher source, Metrics metrics) {
    private static final String TEXT = "text/plain; charset=utf-8";
    private static final String JSON = "application/json";
    private static final String CONTENT_SECURITY_POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'";

    /** A web page can point a name of its own at loopback, and then read whatever answers to that name. */
    private static final Pattern LOOPBACK_HOST =
            Pattern.compile("(?i)([\\w.-]+\\.)?localhost\\.?|\\d+(\\.\\d+){3}|\\[[\\da-f:.]+]");

    /** For a question to the control thread, which may be stuck. */
    private static final long TIMEOUT_SECONDS = 30;

    /** The state of the running Wakeline. No method may block. */
    public interface Health {
        /** Why it is not healthy; empty if it is. */
        List<String> faults();

        boolean ready();

        boolean stopping();
    }

    /** Starts serving, and returns the address. */
    public InetSocketAddress bind(InetSocketAddress address) {
        boolean loopback = address.getAddress().isLoopbackAddress();
        HttpServer server = vertx.createHttpServer(new HttpServerOptions().setIdleTimeout(120))
                .requestHandler(request -> handle(request, loopback))
                .exceptionHandler(clientsFault -> {})
                .listen(SocketAddress.inetSocketAddress(address))
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        return new InetSocketAddress(address.getAddress(), server.actualPort());
    }

    private void handle(HttpServerRequest request, boolean loopback) {
        HostAndPort host = request.authority();
        if (loopback
                && (host == null
                        ? request.getHeader("Host") != null
                        : !LOOPBACK_HOST.matcher(host.host()).matches())) {
            respond(request, 403, TEXT, "on loopback, the admin port answers only to localhost or an IP address\n");
            return;
        }
        if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
            request.response().putHeader("Allow", "GET, HEAD");
            respond(request, 405, TEXT, "the admin port is read-only\n");
            return;
        }
        switch (String.valueOf(request.path())) {
            case "/healthz" -> {
                List<String> faults = health.faults();
                String body = faults.isEmpty() ? "ok" : String.join("\n", faults);
                respond(request, faults.isEmpty() ? 200 : 503, TEXT, body + "\n");
            }
            case "/readyz" -> {
                if (health.stopping()) {
                    request.response().putHeader(PredecessorProbe.HEADER, "true");
                }
                boolean now = health.ready();
                respond(request, now ? 200 : 503, TEXT, now ? "ready\n" : "not ready\n");
            }
            case "/metrics" ->
                respondAsync(
                        request,
                        "text/plain; version=0.0.4; charset=utf-8",
                        source.recentStatus(),
                        now -> metrics.scrape(now.overview(), now.problems().size()));
            case "/api/v1/status" ->
                respondAsync(request, JSON, source.status(), now -> now.toJson().encodePrettily() + "\n");
            case "/api/v1/activity" -> activity(request);
            case "/" -> page(request, "index.html", "text/html");
            case "/status.css" -> page(request, "status.css", "text/css");
            case "/status.js", "/draw.js" -> page(request, request.path().substring(1), "text/javascript");
            default ->
                respond(request, 404, TEXT, "try /, /healthz, /readyz, /metrics, /api/v1/status or /api/v1/activity\n");
        }
    }

    private void activity(HttpServerRequest request) {
        try {
            respondAsync(request, JSON, source.activity(request.getParam("app", "")), json -> json.encode() + "\n");
        } catch (IllegalArgumentException e) {
            respond(request, 400, TEXT, "the query is malformed\n");
        }
    }

    private static void page(HttpServerRequest request, String name, String type) {
        try (InputStream file = Objects.requireNonNull(AdminServer.class.getResourceAsStream(name))) {
            request.response().putHeader("Content-Security-Policy", CONTENT_SECURITY_POLICY);
            respond(request, 200, type + "; charset=utf-8", new String(file.readAllBytes(), StandardCharsets.UTF_8));
        } catch (IOException e) {
            respond(request, 500, TEXT, e + "\n");
        }
    }

    private <T> void respondAsync(
            HttpServerRequest request, String type, CompletionStage<T> facts, Function<T, String> render) {
        Context context = vertx.getOrCreateContext();
        Future.fromCompletionStage(facts, context)
                .timeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .compose(now -> context.executeBlocking(() -> render.apply(now)))
                .onComplete(
                        body -> respond(request, 200, type, body),
                        failure -> respond(request, 500, TEXT, failure + "\n"));
    }

    private static void respond(HttpServerRequest request, int code, String type, String body) {
        request.response()
                .setStatusCode(code)
                .putHeader("Content-Type", type)
                .putHeader("Cache-Control", "no-store")
                .putHeader("X-Content-Type-Options", "nosniff")
                .end(body);
    }
}
