package io.wakeline.platform.docker;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.json.JsonObject;
import io.wakeline.problem.PrintableText;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls that Wakeline makes to the Engine API. None makes or removes a container. Belongs to the platform's thread. */
final class EngineClient {
    /** An engine that takes longer over a ping counts as gone. */
    private static final Duration PING_TIMEOUT = Duration.ofSeconds(2);

    /** A read can wait for the container's lock, which the engine holds during a start. */
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(30);

    /** Each running container's output takes one. */
    private static final int MOST_CONNECTIONS = 4096;

    private static final int MOST_ANSWER_BYTES = 32 << 20;

    private final EngineAddress address;
    private final HttpClient http;
    private String prefix = "";

    EngineClient(Vertx vertx, EngineAddress address) {
        this.address = address;
        this.http = vertx.createHttpClient(
                new HttpClientOptions().setConnectTimeout((int) PING_TIMEOUT.toMillis()),
                new PoolOptions().setHttp1MaxSize(MOST_CONNECTIONS));
    }

    EngineAddress address() {
        return address;
    }

    /** Agrees on a version for later calls, and returns the engine's name for the log. */
    Future<String> negotiate() {
        prefix = "";
        return read("/version").map(Buffer::toJsonObject).map(engine -> {
            ApiVersion version = ApiVersion.negotiate(engine);
            prefix = "/v" + version;
            return PrintableText.of("version " + engine.getString("Version", "unknown") + ", API " + version);
        });
    }

    Future<?> ping() {
        return send(HttpMethod.GET, "/_ping", null, PING_TIMEOUT).compose(EngineClient::body);
    }

    /** The ids of all containers that have the label, stopped ones too. */
    Future<List<String>> list(String label) {
        return read("/containers/json?all=1&" + filters(JsonObject.of("label", List.of(label))))
                .map(body -> body.toJsonArray().stream()
                        .map(one -> ((JsonObject) one).getString("Id"))
                        .toList());
    }

    Future<Container> inspect(String id) {
        return read("/containers/" + id + "/json").map(body -> Container.of(body.toJsonObject()));
    }

    /** Of all containers, since Podman's filter matches no label without its value. */
    Future<HttpClientResponse> events() {
        return stream("/events?" + filters(JsonObject.of("type", List.of("container"))));
    }

    /** A GET whose answer goes on for as long as the engine has something to say. */
    Future<HttpClientResponse> stream(String path) {
        return send(HttpMethod.GET, path, null, Duration.ZERO);
    }

    /** Starts, stops, pauses or unpauses. It has no time limit, since giving up would not keep the engine from acting. */
    Future<?> change(String id, String action) {
        return post("/containers/" + id + "/" + action, null).compose(EngineClient::body);
    }

    Future<HttpClientResponse> post(String path, @Nullable JsonObject body) {
        return send(HttpMethod.POST, path, body, Duration.ZERO);
    }

    Future<Buffer> read(String path) {
        return send(HttpMethod.GET, path, null, READ_TIMEOUT).compose(EngineClient::body);
    }

    static Future<Buffer> body(HttpClientResponse response) {
        Buffer whole = Buffer.buffer();
        response.handler(part -> {
            if (whole.appendBuffer(part).length() > MOST_ANSWER_BYTES) {
                response.request().connection().close();
            }
        });
        return response.end().map(whole);
    }

    private Future<HttpClientResponse> send(
            HttpMethod method, String path, @Nullable JsonObject body, Duration timeout) {
        RequestOptions options = new RequestOptions()
                .setServer(address.socket())
                .setHost("docker")
                .setPort(80)
                .setMethod(method)
                .setURI(prefix + path)
                .setIdleTimeout(timeout.toMillis())
                .putHeader("User-Agent", "Wakeline");
        return http.request(options)
                .compose(request -> (body == null
                                ? request.send()
                                : request.putHeader("Content-Type", "application/json")
                                        .send(body.toBuffer()))
                        .compose(EngineClient::failIfRefused));
    }

    /** 304 says that the container is already as it was asked to be. */
    private static Future<HttpClientResponse> failIfRefused(HttpClientResponse response) {
        int status = response.statusCode();
        return status < 300 || status == 304
                ? Future.succeededFuture(response)
                : body(response)
                        .map(text -> text.toJsonObject().getString("message"))
                        .otherwise("the engine answers " + status + " " + response.statusMessage())
                        .compose(message -> Future.failedFuture(new EngineException(status, String.valueOf(message))));
    }

    private static String filters(JsonObject filters) {
        return "filters=" + URLEncoder.encode(filters.encode(), StandardCharsets.UTF_8);
    }
}
