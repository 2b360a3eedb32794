package io.wakeline.deploy;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.http.WebSocketConnectOptions;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.PemTrustOptions;
import java.net.URI;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Stands between an installation and the real API server, and plays the faults of that path. The pods' own tokens pass
 * through, so RBAC applies. It listens on the node's address, so register it before the {@link Installation}.
 */
final class ApiFaultProxy implements BeforeAllCallback, AfterAllCallback {
    /** Sends a call on and answers it, and gives the API server's status. */
    interface Forward {
        Future<Integer> send();
    }

    /** What becomes of a call. */
    interface Fault {
        void meet(HttpServerRequest request, String body, Forward forward);
    }

    /** An open watch. */
    static final class Watch {
        private final String path;
        private final ServerWebSocket socket;
        private volatile boolean stalled;

        private Watch(String path, ServerWebSocket socket) {
            this.path = path;
            this.socket = socket;
        }

        /** It stays open, and nothing comes through again. */
        void stall() {
            stalled = true;
        }

        void close() {
            socket.close();
        }

        /** As the API server ends a watch whose version it has forgotten. */
        void expire() {
            JsonObject status = JsonObject.of(
                    "kind", "Status", "apiVersion", "v1", "status", "Failure", "reason", "Expired", "code", 410);
            socket.writeTextMessage(
                            JsonObject.of("type", "ERROR", "object", status).encode())
                    .onComplete(sent -> close());
        }
    }

    private static final int LARGEST_MESSAGE = 4 << 20;

    private final Installation wakeline;
    private final URI server = URI.create(Cluster.API.getMasterUrl().toString());
    private final Vertx vertx = Vertx.vertx();
    private final Map<String, Fault> faults = new ConcurrentHashMap<>();
    private final Set<Watch> watches = ConcurrentHashMap.newKeySet();
    private final Deque<HttpServer> listeners = new ConcurrentLinkedDeque<>();
    private int port;

    ApiFaultProxy(Installation wakeline) {
        this.wakeline = wakeline;
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        Assumptions.assumeTrue(Cluster.ROUTED, "needs to run on the node");
        open();
        wakeline.set(
                "extraEnv",
                List.of(
                        Installation.NO_WARM_UP,
                        Map.of("name", "KUBERNETES_MASTER", "value", "http://" + server.getHost() + ":" + port)));
    }

    @Override
    public void afterAll(ExtensionContext context) {
        vertx.close().await();
    }

    /** Listens, on the same port as before. */
    void open() {
        PemTrustOptions trust =
                new PemTrustOptions().addCertPath(Cluster.API.getConfiguration().getCaCertFile());
        HttpClient calls = vertx.createHttpClient(
                new HttpClientOptions().setSsl(true).setTrustOptions(trust), new PoolOptions().setHttp1MaxSize(50));
        WebSocketClient sockets = vertx.createWebSocketClient(new WebSocketClientOptions()
                .setSsl(true)
                .setTrustOptions(trust)
                .setMaxConnections(500)
                .setMaxFrameSize(LARGEST_MESSAGE)
                .setMaxMessageSize(LARGEST_MESSAGE));
        HttpServer listener = vertx.createHttpServer()
                .requestHandler(request -> {
                    if (request.canUpgradeToWebSocket()) {
                        watch(sockets, request);
                    } else {
                        request.body()
                                .onSuccess(body -> faults.getOrDefault(
                                                request.path(), (same, text, forward) -> forward.send())
                                        .meet(request, body.toString(), () -> forward(calls, request, body)));
                    }
                })
                .listen(port, server.getHost())
                .await();
        port = listener.actualPort();
        listeners.add(listener);
    }

    /** Closes every connection, and refuses new ones. */
    void cut() {
        listeners.remove().close().await();
    }

    void onScale(App app, Fault fault) {
        faults.put("/apis/apps/v1/namespaces/" + app.namespace() + "/deployments/" + app.name() + "/scale", fault);
    }

    /** The open watches on a namespace's Pods and Deployments. */
    List<Watch> watches(String namespace) {
        return watches.stream()
                .filter(watch -> watch.path.matches(".*/" + namespace + "/(pods|deployments)"))
                .toList();
    }

    private Future<Integer> forward(HttpClient client, HttpServerRequest request, Buffer body) {
        RequestOptions options = new RequestOptions()
                .setMethod(request.method())
                .setHost(server.getHost())
                .setPort(server.getPort())
                .setURI(request.uri());
        for (String name : List.of("Authorization", "Content-Type", "User-Agent")) {
            request.headers().getAll(name).forEach(value -> options.addHeader(name, value));
        }
        return client.request(options)
                .compose(call -> call.send(body)
                        .compose(reply -> reply.body().map(text -> {
                            request.response()
                                    .setStatusCode(reply.statusCode())
                                    .putHeader("Content-Type", "application/json")
                                    .end(text);
                            return reply.statusCode();
                        })))
                .onFailure(failure -> request.connection().close());
    }

    private void watch(WebSocketClient client, HttpServerRequest request) {
        request.pause();
        client.connect(new WebSocketConnectOptions()
                        .setHost(server.getHost())
                        .setPort(server.getPort())
                        .setURI(request.uri())
                        .addHeader("Authorization", request.getHeader("Authorization")))
                .compose(upstream -> {
                    upstream.pause();
                    return request.toWebSocket().onSuccess(socket -> join(new Watch(request.path(), socket), upstream));
                })
                .onFailure(failure -> request.connection().close());
    }

    private void join(Watch watch, WebSocket upstream) {
        watches.add(watch);
        watch.socket.closeHandler(closed -> {
            watches.remove(watch);
            upstream.close();
        });
        upstream.closeHandler(closed -> watch.close());
        upstream.textMessageHandler(text -> {
            if (!watch.stalled) {
                watch.socket.writeTextMessage(text);
            }
        });
        upstream.resume();
    }
}
