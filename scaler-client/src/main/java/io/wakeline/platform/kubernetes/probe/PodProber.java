package io.wakeline.platform.kubernetes.probe;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpConnectOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.SocketAddress;
import io.wakeline.platform.kubernetes.view.ProbeView;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/**
 * Runs one probe against a pod as the kubelet would: on a new connection, and trusting any certificate. It connects to
 * no address but the pod's, whatever the pod answers.
 */
public final class PodProber {
    private static final int CONNECT_MILLIS = 1000;
    private static final int MOST_REQUESTS = 10;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

    /** A gRPC message that holds {@code status: SERVING}. */
    private static final Buffer SERVING = Buffer.buffer(new byte[] {0, 0, 0, 0, 2, 8, 1});

    private final NetClient tcp;
    private final HttpClientAgent http;
    private final Vertx vertx;

    public PodProber(Vertx vertx) {
        this.vertx = vertx;
        tcp = vertx.createNetClient(new NetClientOptions().setConnectTimeout(CONNECT_MILLIS));
        http = vertx.createHttpClient(new HttpClientOptions()
                .setKeepAlive(false)
                .setConnectTimeout(CONNECT_MILLIS)
                .setMaxHeaderSize(64 << 10)
                .setTrustAll(true)
                .setVerifyHost(false));
    }

    /** Always completes normally, within the check's timeout. */
    public CompletionStage<Boolean> passes(InetAddress ip, ProbeView check) {
        Run run = new Run(ip, check);
        Future.succeededFuture().compose(now -> run.start()).otherwise(false).onSuccess(run.verdict::complete);
        return run.verdict.completeOnTimeout(false, Math.max(1, check.timeoutSeconds()), TimeUnit.SECONDS);
    }

    private final class Run {
        final CompletableFuture<Boolean> verdict = new CompletableFuture<>();
        final InetAddress ip;
        final ProbeView check;

        Run(InetAddress ip, ProbeView check) {
            this.ip = ip;
            this.check = check;
        }

        Future<Boolean> start() {
            ProbeTarget target = ProbeTarget.first(check);
            return switch (check.kind()) {
                case TCP ->
                    tcp.connect(address(target))
                            .onSuccess(socket ->
                                    socket.exceptionHandler(reset -> {}).close())
                            .map(true);
                case HTTP, HTTPS -> get(target, 1);
                case GRPC -> health(target);
                case KUBELET -> Future.succeededFuture(false);
            };
        }

        SocketAddress address(ProbeTarget target) {
            return SocketAddress.inetSocketAddress(new InetSocketAddress(ip, target.port()));
        }

        /** Not from a pool, where a probe would queue behind those that a frozen pod has left unanswered. */
        Future<HttpClientConnection> connect(HttpClientAgent client, ProbeTarget target) {
            return client.connect(new HttpConnectOptions()
                            .setServer(address(target))
                            .setHost(ip.getHostAddress())
                            .setPort(target.port())
                            .setSsl(target.secure()))
                    .onSuccess(connection -> {
                        connection.exceptionHandler(reset -> {});
                        verdict.thenRun(connection::close);
                    });
        }

        RequestOptions request(ProbeTarget target) {
            return new RequestOptions()
                    .setHost(ProbeTarget.literal(ip))
                    .setPort(target.port())
                    .setURI(target.target())
                    .putHeader("user-agent", "kube-probe/wakeline"); // Apps and their logs tell probes by this prefix.
        }

        Future<Boolean> get(ProbeTarget target, int number) {
            RequestOptions options = request(target).putHeader("accept", "*/*");
            check.headers().forEach(header -> options.removeHeader(header.getKey()));
            check.headers().stream()
                    .filter(header ->
                            !header.getValue().isEmpty() || !header.getKey().matches("(?i)accept|user-agent|host"))
                    .forEach(header -> options.addHeader(header.getKey(), header.getValue()));
            if (!target.ownHost() || !options.getHeaders().contains("host")) {
                options.putHeader("host", ProbeTarget.literal(ip) + ":" + target.port());
            }
            return connect(http, target)
                    .compose(connection -> connection.request(options))
                    .compose(request -> request.send().compose(response -> judge(response, target, number)));
        }

        Future<Boolean> judge(HttpClientResponse response, ProbeTarget target, int number) {
            response.exceptionHandler(closed -> {});
            String location = Objects.toString(response.getHeader("location"), "");
            if (!REDIRECTS.contains(response.statusCode()) || location.isEmpty()) {
                return Future.succeededFuture(response.statusCode() >= 200 && response.statusCode() < 400);
            }
            response.request().connection().close(); // An app that serves one connection at a time waits for this.
            // The kubelet follows redirects within the pod, and takes one to another host for a pass.
            return target.follow(ip, location)
                    .map(next -> number < MOST_REQUESTS && !verdict.isDone()
                            ? get(next, number + 1)
                            : Future.succeededFuture(false))
                    .orElseGet(() -> Future.succeededFuture(true));
        }

        Future<Boolean> health(ProbeTarget target) {
            byte[] service = check.target().getBytes(StandardCharsets.UTF_8);
            if (service.length > Byte.MAX_VALUE) {
                return Future.succeededFuture(false); // Its length would take a second byte; the kubelet can wait.
            }
            Buffer message = Buffer.buffer()
                    .appendByte((byte) 0)
                    .appendInt(service.length + 2)
                    .appendByte((byte) 0x0a)
                    .appendByte((byte) service.length)
                    .appendBytes(service);
            RequestOptions options = request(target)
                    .setURI("/grpc.health.v1.Health/Check")
                    .setMethod(HttpMethod.POST)
                    .putHeader("content-type", "application/grpc")
                    .putHeader("te", "trailers");
            // A client of its own, because only closing that ends a preface which a frozen pod never answers.
            HttpClientAgent grpc = vertx.createHttpClient(new HttpClientOptions()
                    .setProtocolVersion(HttpVersion.HTTP_2)
                    .setHttp2ClearTextUpgrade(false)
                    .setConnectTimeout(CONNECT_MILLIS));
            verdict.thenRun(grpc::close);
            return connect(grpc, target)
                    .compose(connection -> connection.request(options))
                    .compose(request -> request.send(message).compose(response -> {
                        Buffer body = Buffer.buffer();
                        response.exceptionHandler(closed -> {});
                        response.handler(
                                piece -> body.appendBuffer(body.length() > SERVING.length() ? Buffer.buffer() : piece));
                        return response.end()
                                .map(ended -> body.equals(SERVING) && "0".equals(response.getTrailer("grpc-status")));
                    }));
        }
    }
}
