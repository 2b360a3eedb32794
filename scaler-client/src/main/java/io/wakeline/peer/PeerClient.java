package io.wakeline.peer;

import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.SocketAddress;
import io.wakeline.app.RevisionId;
import io.wakeline.scaler.status.Overview;
import io.wakeline.slots.LendCall;
import io.wakeline.slots.SlotLoan;
import io.wakeline.slots.SlotRequest;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.ScalerOrders;
import io.wakeline.sync.SyncCall;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls one other interceptor, behind a circuit breaker. Every call ends within its timeout. Thread-safe. */
public final class PeerClient implements SyncCall, LendCall {
    private static final Logger LOG = LoggerFactory.getLogger(PeerClient.class);
    public static final Duration TIMEOUT = Duration.ofSeconds(2);

    /** Two failures in a row open it, and one call is let through after each second. */
    private static final CircuitBreakerConfig BREAKER = CircuitBreakerConfig.custom()
            .slidingWindow(2, 2, CircuitBreakerConfig.SlidingWindowType.COUNT_BASED)
            .failureRateThreshold(100)
            .waitDurationInOpenState(Duration.ofMillis(900))
            .permittedNumberOfCallsInHalfOpenState(1)
            .writableStackTraceEnabled(false)
            .build();

    private final HttpClient http;
    private final PeerSecret secret;
    private final String name;
    private final InetSocketAddress address;
    private final CircuitBreaker breaker;
    private final AtomicBoolean refusing = new AtomicBoolean();
    private final Set<RevisionId> pendingNotices = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean sendingNotices = new AtomicBoolean();

    PeerClient(HttpClient http, PeerSecret secret, String name, InetSocketAddress address) {
        this.http = http;
        this.secret = secret;
        this.name = name;
        this.address = address;
        this.breaker = CircuitBreaker.of(name, BREAKER);
    }

    @Override
    public CompletionStage<CountsReport> sync(ScalerOrders orders) {
        return call(PeerProtocol.SYNC, orders, PeerJson::readReport);
    }

    public CompletionStage<Overview> overview() {
        return call(PeerProtocol.OVERVIEW, Map.of(), PeerJson::readOverview);
    }

    /** As of the last round. The first release ignores {@code recent}, and runs a new round. */
    public CompletionStage<Overview> recentOverview() {
        return call(PeerProtocol.OVERVIEW, Map.of("recent", true), PeerJson::readOverview);
    }

    public CompletionStage<JsonObject> activity(String app) {
        return send(PeerProtocol.ACTIVITY, Map.of("app", app), Buffer::toJsonObject);
    }

    /** Bypasses the breaker, so that a release which does not know this call still has its counts collected. */
    @Override
    public CompletionStage<SlotLoan> lend(SlotRequest slotRequest) {
        return send(PeerProtocol.LEND, slotRequest, PeerJson::readLoan);
    }

    /** The Services' ports that it listens on. Like {@link #lend}, it bypasses the breaker. */
    public CompletionStage<Set<Integer>> openPorts() {
        return send(
                PeerProtocol.PORTS,
                Map.of(),
                answer -> answer.toJsonObject().getJsonArray("ports").stream()
                        .map(Integer.class::cast)
                        .collect(Collectors.toSet()));
    }

    /**
     * Says that requests wait here. Notices that come during a call go together in the next, so that a thousand wakes
     * do not crowd out the scaler's call. They bypass the breaker, and one that fails is left to the caller to repeat.
     */
    public void sendWakeNotice(RevisionId id) {
        pendingNotices.add(id);
        flushNotices();
    }

    private void flushNotices() {
        if (!pendingNotices.isEmpty() && sendingNotices.compareAndSet(false, true)) {
            List<RevisionId> batch = List.copyOf(pendingNotices);
            batch.forEach(pendingNotices::remove);
            List<String> ids = batch.stream().map(PeerJson::writeId).toList();
            send(PeerProtocol.WAKE_NOTICE, Map.of("revisions", ids), answer -> answer)
                    .whenComplete((answer, failure) -> {
                        sendingNotices.set(false);
                        flushNotices();
                    });
        }
    }

    private <T> CompletionStage<T> call(String path, Object message, Function<Buffer, T> read) {
        return breaker.executeCompletionStage(() -> send(path, message, read));
    }

    private <T> CompletionStage<T> send(String path, Object message, Function<Buffer, T> read) {
        // With the nonce, an answer that was recorded earlier cannot pass for a fresh one.
        Buffer body =
                PeerJson.writeWithNonce(message, ThreadLocalRandom.current().nextLong());
        String signature = secret.sign(name + path, body.getBytes());
        RequestOptions options = new RequestOptions()
                .setMethod(HttpMethod.POST)
                .setServer(SocketAddress.inetSocketAddress(address))
                .setHost("wakeline")
                .setURI(path)
                .setConnectTimeout(TIMEOUT.toMillis())
                .putHeader(PeerProtocol.SIGNATURE, signature);
        Future<HttpClientRequest> request = http.request(options);
        return request.compose(open -> {
                    open.connection().exceptionHandler(peersFault -> {});
                    return open.send(body).compose(response -> checked(response, signature));
                })
                .map(read)
                .toCompletionStage()
                .toCompletableFuture()
                .orTimeout(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .whenComplete((answer, failure) -> {
                    if (failure != null) {
                        request.onSuccess(open -> open.connection().close());
                    }
                });
    }

    private Future<Buffer> checked(HttpClientResponse response, String callSignature) {
        boolean refused = response.statusCode() == 401;
        if (refusing.getAndSet(refused) != refused && refused) {
            LOG.warn("Interceptor {} refuses our calls: the two do not have the same peer secret", name);
        }
        Buffer body = Buffer.buffer();
        response.handler(piece -> {
            if (body.length() + piece.length() > PeerProtocol.MAX_BYTES) {
                response.request().connection().close();
            } else {
                body.appendBuffer(piece);
            }
        });
        String signature = Objects.toString(response.getHeader(PeerProtocol.SIGNATURE), "");
        return response.end()
                .compose(ended -> response.statusCode() == 200
                                && secret.accepts(signature, callSignature, body.getBytes())
                        ? Future.succeededFuture(body)
                        : Future.failedFuture("the answer is a " + response.statusCode() + ", or is not signed"));
    }
}
