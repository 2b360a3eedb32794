package io.wakeline.peer;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static com.github.tomakehurst.wiremock.client.WireMock.containing;
import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.post;
import static com.github.tomakehurst.wiremock.core.WireMockConfiguration.options;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.client.ResponseDefinitionBuilder;
import com.github.tomakehurst.wiremock.extension.ResponseTransformerV2;
import com.github.tomakehurst.wiremock.http.Fault;
import com.github.tomakehurst.wiremock.http.HttpHeader;
import com.github.tomakehurst.wiremock.http.Response;
import com.github.tomakehurst.wiremock.stubbing.ServeEvent;
import io.vertx.core.Vertx;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.scaler.collect.DiscoveredPeer;
import io.wakeline.scaler.collect.InterceptorHealth;
import io.wakeline.scaler.collect.Peer;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.ScalerOrders;
import io.wakeline.sync.SyncCall;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** WireMock plays an interceptor, beside a healthy one in this process. The scenarios run at once, told apart by epoch. */
@Tag("slow")
class MisbehavingPeersTest {
    private enum Kind {
        /** The call fails by itself. */
        BROKEN,
        /** The call fails only at its timeout, after the round's deadline. */
        STUCK,
        /** The call succeeds after the round's deadline. */
        LATE
    }

    private record Scenario(String name, Kind kind, ResponseDefinitionBuilder answer) {}

    private static final Vertx VERTX = Vertx.vertx();
    private static final AtomicLong EPOCHS = new AtomicLong();
    private static final ExecutorService THREADS = Executors.newCachedThreadPool();
    private static PeerSecret secret;
    private static WireMockServer mock;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        secret = Samples.secret(folder.resolve("secret"), Samples.KEY);
        mock = new WireMockServer(options()
                .bindAddress("127.0.0.1")
                .dynamicPort()
                .containerThreads(60)
                .disableRequestJournal()
                .extensions(new Signer()));
        mock.start();
        mock.stubFor(post(PeerProtocol.SYNC).atPriority(9).willReturn(valid()));
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> client().sync(ScalerOrders.NONE)
                        .toCompletableFuture()
                        .join()
                        .equals(Samples.REPORT));
    }

    @AfterAll
    static void stop() {
        THREADS.shutdownNow();
        mock.stop();
        VERTX.close().await();
    }

    @TestFactory
    List<DynamicTest> aPeerIsSkippedDelaysNobodyAndRejoins() {
        String report = Samples.REPORT_TEXT;
        return Stream.of(
                        new Scenario("refusing our secret", Kind.BROKEN, valid().withStatus(401)),
                        new Scenario("answering 500", Kind.BROKEN, valid().withStatus(500)),
                        new Scenario("resetting", Kind.BROKEN, aResponse().withFault(Fault.CONNECTION_RESET_BY_PEER)),
                        new Scenario("closing", Kind.BROKEN, aResponse().withFault(Fault.EMPTY_RESPONSE)),
                        new Scenario(
                                "speaking no HTTP", Kind.BROKEN, aResponse().withFault(Fault.RANDOM_DATA_THEN_CLOSE)),
                        new Scenario(
                                "breaking off", Kind.BROKEN, aResponse().withFault(Fault.MALFORMED_RESPONSE_CHUNK)),
                        new Scenario("garbled", Kind.BROKEN, signed(report.substring(0, 90))),
                        new Scenario("leaving out a count", Kind.BROKEN, signed(report.replace("\"held\":3,", ""))),
                        new Scenario("negative", Kind.BROKEN, signed(report.replace("\"held\":3", "\"held\":-3"))),
                        new Scenario(
                                "overflowing",
                                Kind.BROKEN,
                                signed(report.replace("\"held\":3", "\"held\":4294967296"))),
                        new Scenario("unsigned", Kind.BROKEN, ok(report)),
                        new Scenario(
                                "signed for another call",
                                Kind.BROKEN,
                                ok(report)
                                        .withHeader(
                                                PeerProtocol.SIGNATURE,
                                                secret.sign("earlier", report.getBytes(StandardCharsets.UTF_8)))),
                        new Scenario("hanging", Kind.STUCK, valid().withFixedDelay(8000)),
                        new Scenario("dribbling", Kind.STUCK, valid().withChunkedDribbleDelay(40, 8000)),
                        new Scenario("slow", Kind.LATE, valid().withFixedDelay(700)))
                .map(scenario -> {
                    CompletableFuture<Void> done = CompletableFuture.runAsync(() -> run(scenario), THREADS);
                    return DynamicTest.dynamicTest(scenario.name(), done::join);
                })
                .toList();
    }

    /** By itself, because so many bytes would keep the others from their answers. */
    @Test
    void anOversizedAnswerIsSkippedToo() {
        run(new Scenario("oversized", Kind.BROKEN, signed(Samples.REPORT_TEXT + " ".repeat(PeerProtocol.MAX_BYTES))));
    }

    @Test
    void afterTwoFailuresTheBreakerLetsNoCallOut() {
        long epoch = EPOCHS.incrementAndGet();
        mock.stubFor(post(PeerProtocol.SYNC)
                .withRequestBody(containing("\"epoch\":" + epoch + ","))
                .willReturn(valid().withStatus(500)));
        PeerClient client = client();
        Supplier<CompletableFuture<String>> call =
                () -> client.sync(new ScalerOrders(epoch, 1, Map.of(), Optional.empty()))
                        .handle((report, failure) -> String.valueOf(failure))
                        .toCompletableFuture();

        assertThat(call.get().join()).contains("500");
        assertThat(call.get().thenCompose(second -> call.get()).join()).contains("CallNotPermitted");
    }

    private static void run(Scenario scenario) {
        ScalerOrders orders = new ScalerOrders(EPOCHS.incrementAndGet(), 1, Map.of(), Optional.empty());
        var fault = mock.stubFor(post(PeerProtocol.SYNC)
                .withRequestBody(containing("\"epoch\":" + orders.epoch() + ","))
                .willReturn(scenario.answer()));
        Withheld peer = new Withheld(client());
        List<Peer> discovered = List.of(
                new Peer("faulty", "", peer, true, false),
                new Peer("sound", "", any -> completedFuture(Samples.REPORT), true, false));
        try (Rounds rounds = new Rounds(() -> discovered)) {
            CollectedCounts first =
                    scenario.kind() == Kind.BROKEN ? rounds.collect(orders) : rounds.collectUntilTheDeadline(orders);
            assertSkipped(first);
            if (scenario.kind() != Kind.LATE) {
                assertThat(first.of(Samples.API).held()).isEqualTo(3);
            }

            // No deadline passes and no result is let through, so a round that waited for this peer would never end.
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                CompletableFuture<Boolean> latch = peer.withhold();
                assertSkipped(rounds.collect(orders));
                if (scenario.kind() == Kind.LATE) {
                    rounds.passASecond();
                }
                latch.complete(true);
                return peer.results.size() >= 2;
            });
            if (scenario.kind() != Kind.LATE) {
                assertThat(peer.results).containsOnly(false);
            }

            mock.removeStub(fault);
            await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
                CollectedCounts collected = rounds.collect(orders);
                assertThat(collected.silent()).isEmpty();
                assertThat(collected.of(Samples.API).held()).isEqualTo(6);
                assertThat(collected.interceptors())
                        .extracting(InterceptorHealth::state)
                        .containsOnly(InterceptorHealth.State.HEALTHY);
            });
        }
    }

    private static void assertSkipped(CollectedCounts collected) {
        assertThat(collected.silent()).containsExactly("faulty");
        assertThat(collected.interceptors())
                .containsExactly(
                        new InterceptorHealth("faulty", InterceptorHealth.State.SKIPPED),
                        new InterceptorHealth("sound", InterceptorHealth.State.HEALTHY));
    }

    private static ResponseDefinitionBuilder valid() {
        return signed(Samples.REPORT_TEXT);
    }

    private static ResponseDefinitionBuilder signed(String body) {
        return ok(body).withTransformers("sign");
    }

    private static PeerClient client() {
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), mock.port());
        return new PeerClients(VERTX, secret, () -> List.of(new DiscoveredPeer("faulty", "1", address, true, false)))
                .find("faulty")
                .orElseThrow();
    }

    /** Passes on a call's result only once the latch that was there at its start has opened. */
    private static final class Withheld implements SyncCall {
        final List<Boolean> results = new CopyOnWriteArrayList<>();
        private final SyncCall client;
        private volatile CompletableFuture<Boolean> latch = completedFuture(true);

        Withheld(SyncCall client) {
            this.client = client;
        }

        CompletableFuture<Boolean> withhold() {
            latch = new CompletableFuture<>();
            return latch;
        }

        @Override
        public CompletionStage<CountsReport> sync(ScalerOrders orders) {
            CompletionStage<CountsReport> call = client.sync(orders);
            call.whenComplete((report, failure) -> results.add(failure == null));
            return latch.thenCompose(open -> call);
        }
    }

    private static final class Signer implements ResponseTransformerV2 {
        @Override
        public Response transform(Response response, ServeEvent event) {
            String signature = secret.sign(event.getRequest().getHeader(PeerProtocol.SIGNATURE), response.getBody());
            return Response.Builder.like(response)
                    .headers(response.getHeaders().plus(new HttpHeader(PeerProtocol.SIGNATURE, signature)))
                    .build();
        }

        @Override
        public boolean applyGlobally() {
            return false;
        }

        @Override
        public String getName() {
            return "sign";
        }
    }
}
