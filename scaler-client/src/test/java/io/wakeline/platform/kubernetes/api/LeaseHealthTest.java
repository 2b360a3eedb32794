package io.wakeline.platform.kubernetes.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.json.JsonObject;
import io.wakeline.time.ManualScheduler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LeaseHealthTest {
    private final ManualScheduler time = new ManualScheduler();
    private volatile JsonObject lease = JsonObject.of("metadata", JsonObject.of("resourceVersion", "1"));
    private final AtomicInteger version = new AtomicInteger(1);

    private HttpServer server;
    private Vertx vertx;
    private ApiClient api;
    private LeaseLeadership leadership;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::serve);
        server.start();
        vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
        Config config = Config.empty();
        config.setMasterUrl("http://127.0.0.1:" + server.getAddress().getPort() + "/");
        api = new ApiClient(vertx, config);
        InstallationId installation = new InstallationId("home", "wakeline", "pod-a");
        leadership = new LeaseLeadership(ClusterContext.of(api, installation, List.of(), time, time));
    }

    @AfterEach
    void stop() {
        api.close();
        vertx.close().await();
        server.stop(0);
    }

    @Test
    void anUnhealthyLeaderFreesTheLeaseAndTakesItAgainOnceItIsWell() {
        AtomicBoolean healthy = new AtomicBoolean(true);
        leadership.leadOnlyWhile(healthy::get);
        leadership.start(() -> {
            throw new IllegalStateException("a listener that throws does not end the election");
        });
        runUntil(() -> leadership.epoch().isPresent());

        healthy.set(false);
        runUntil(() -> !lease.getJsonObject("spec").containsKey("holderIdentity"));
        assertThat(leadership.epoch()).isEmpty();

        healthy.set(true);
        runUntil(() -> leadership.epoch().isPresent());
        assertThat(lease.getJsonObject("spec").getString("holderIdentity")).isEqualTo("pod-a");
    }

    @Test
    void versionsThatGoBackNeedARestart() {
        version.set(1000);
        leadership.start(() -> {});
        runUntil(() -> version.get() > 1002);
        assertThat(leadership.fault()).isEmpty();

        restore(500);

        runUntil(() -> leadership.fault().isPresent() && leadership.epoch().isEmpty());
        assertThat(leadership.fault().orElseThrow()).contains("a restore of etcd");
    }

    private synchronized void restore(int to) {
        version.set(to);
        lease = lease.copy().put("metadata", JsonObject.of("resourceVersion", Integer.toString(to)));
    }

    private void runUntil(BooleanSupplier condition) {
        Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(5))
                .until(() -> {
                    time.advance(Duration.ofMillis(100));
                    return condition.getAsBoolean();
                });
    }

    private synchronized void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            if (exchange.getRequestMethod().equals("PUT")) {
                JsonObject sent =
                        new JsonObject(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                if (!sent.getJsonObject("metadata").equals(lease.getJsonObject("metadata"))) {
                    exchange.sendResponseHeaders(409, -1);
                    return;
                }
                lease = sent.put(
                        "metadata", JsonObject.of("resourceVersion", Integer.toString(version.incrementAndGet())));
            }
            byte[] body = lease.encode().getBytes(UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
