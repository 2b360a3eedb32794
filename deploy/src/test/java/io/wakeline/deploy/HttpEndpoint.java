package io.wakeline.deploy;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** An address that speaks HTTP/1.1. */
record HttpEndpoint(URI root) {
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .connectTimeout(Duration.ofSeconds(5))
            .build();

    static HttpEndpoint of(String ip, int port) {
        return new HttpEndpoint(URI.create("http://" + (ip.contains(":") ? "[" + ip + "]" : ip) + ":" + port));
    }

    TimedResponse get(String path) {
        return get(root.getAuthority(), path);
    }

    TimedResponse get(String host, String path) {
        return send("GET", host, path).join();
    }

    /** The JDK's client silently repeats a GET whose connection was closed, so use POST to see every failure. */
    CompletableFuture<TimedResponse> send(String method, String host, String path) {
        return send(method, path, Map.of("Host", host));
    }

    CompletableFuture<TimedResponse> send(String method, String path, Map<String, String> headers) {
        HttpRequest.Builder builder = HttpRequest.newBuilder(URI.create(root + path));
        headers.forEach(builder::header);
        HttpRequest request = builder.method(
                        method,
                        method.equals("GET")
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofString("hello"))
                .timeout(Duration.ofMinutes(2))
                .build();
        Instant sent = Instant.now();
        return CLIENT.sendAsync(request, head -> {
                    Instant answered = Instant.now();
                    return HttpResponse.BodySubscribers.mapping(
                            HttpResponse.BodySubscribers.ofString(StandardCharsets.UTF_8),
                            body -> new TimedResponse(head.statusCode(), head.headers(), body, sent, answered));
                })
                .thenApply(HttpResponse::body);
    }
}
