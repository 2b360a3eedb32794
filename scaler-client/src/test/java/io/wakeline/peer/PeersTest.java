package io.wakeline.peer;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.vertx.core.Vertx;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.scaler.collect.DiscoveredPeer;
import io.wakeline.scaler.status.Overview;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.ScalerOrders;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real servers and real clients. */
class PeersTest {
    private static final Vertx VERTX = Vertx.vertx();
    private static final String NEXT_KEY = "the-secret-that-follows";
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    @TempDir
    Path folder;

    private final List<ScalerOrders> received = new CopyOnWriteArrayList<>();
    private PeerSecret theirs;
    private PeerSecret ours;
    private InetSocketAddress address;

    @BeforeEach
    void start() throws IOException {
        theirs = Samples.secret(folder.resolve("theirs"), Samples.KEY);
        ours = Samples.secret(folder.resolve("ours"), Samples.KEY);
        address = serve("b", theirs, ANY_PORT);
        // The first call loads so many classes that a busy machine can miss the timeout.
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> client(ours, "b").overview().toCompletableFuture().join() != null);
    }

    @AfterAll
    static void stop() {
        VERTX.close().await();
    }

    @Test
    void ordersReportsAndOverviewsArriveAsTheyWereSent() {
        PeerClient client = client(ours, "b");

        assertThat(sync(client)).isEqualTo(Samples.REPORT);
        assertThat(client.sync(ScalerOrders.NONE).toCompletableFuture().join()).isEqualTo(Samples.REPORT);
        assertThat(received).containsExactly(Samples.ORDERS, ScalerOrders.NONE);
        assertThat(client.overview().toCompletableFuture().join()).isEqualTo(Samples.OVERVIEW);
    }

    @Test
    void aRecentOverviewStartsNoRound() throws IOException {
        Overview last = new Overview(List.of(), List.of(), false);
        PeerServer server = new PeerServer(
                VERTX,
                theirs,
                "b",
                orders -> null,
                request -> new CompletableFuture<>(),
                () -> completedFuture(Samples.OVERVIEW),
                () -> Optional.of(last),
                app -> new CompletableFuture<>());
        PeerClient client = client(ours, "b", server.bind(ANY_PORT));

        assertThat(client.recentOverview().toCompletableFuture().join()).isEqualTo(last);
        assertThat(client.overview().toCompletableFuture().join()).isEqualTo(Samples.OVERVIEW);
    }

    @Test
    void anInterceptorSaysWhichPortsItListensOn() throws IOException {
        PeerServer server = server("b", theirs);
        PeerClient client = client(ours, "b", server.bind(ANY_PORT));
        assertThat(client.openPorts().toCompletableFuture().join()).isEmpty();

        server.reportPorts(() -> Set.of(20000, 20007));
        assertThat(client.openPorts().toCompletableFuture().join()).containsExactlyInAnyOrder(20000, 20007);
    }

    @Test
    void theCollectorSumsWhatItHearsAndSendsEachItsStamp() throws IOException {
        List<DiscoveredPeer> seen = List.of(
                new DiscoveredPeer("b", "1", address, true, false),
                new DiscoveredPeer("c", "1", serve("c", theirs, ANY_PORT), true, false));
        try (Rounds rounds = new Rounds(new PeerClients(VERTX, ours, () -> seen)::others)) {
            CollectedCounts collected = rounds.collect(Samples.ORDERS);
            rounds.collect(Samples.ORDERS);

            assertThat(collected.silent()).isEmpty();
            assertThat(collected.of(Samples.API).held()).isEqualTo(6);
            assertThat(collected.of(Samples.API).busy()).isEqualTo(Map.of("api-x/0a1b", 4));
            assertThat(received.stream().map(orders -> orders.since().equals(Optional.of(Samples.REPORT.stamp()))))
                    .containsExactly(false, false, true, true);
        }
    }

    @Test
    void nothingIsDoneWithoutTheSecretOrForAnotherPod() throws IOException {
        PeerSecret none = new PeerSecret(Optional.empty());
        InetSocketAddress withNone = serve("b", none, ANY_PORT);

        assertThat(List.of(
                        client(none, "b"),
                        client(Samples.secret(folder.resolve("other"), NEXT_KEY), "b"),
                        client(ours, "the-pod-that-had-this-address"),
                        client(none, "b", withNone)))
                .allSatisfy(client -> assertThatThrownBy(() -> sync(client)).hasMessageContaining("401"));
        assertThat(received).isEmpty();
    }

    @Test
    void theSecretChangesInThreeStepsWithNoGap() throws IOException {
        PeerClient client = client(ours, "b");
        for (String step : List.of(Samples.KEY + "\n" + NEXT_KEY, NEXT_KEY + "\n" + Samples.KEY, NEXT_KEY)) {
            Files.writeString(folder.resolve("theirs"), step);
            theirs.reload();
            assertThat(sync(client)).isEqualTo(Samples.REPORT);
            Files.writeString(folder.resolve("ours"), step);
            ours.reload();
            assertThat(sync(client)).isEqualTo(Samples.REPORT);
        }
        PeerClient stale = client(Samples.secret(folder.resolve("stale"), Samples.KEY), "b");
        assertThatThrownBy(() -> sync(stale)).hasMessageContaining("401");
    }

    @Test
    void anUnusableFileLeavesTheLastGoodSecretAndSaysWhy() throws IOException {
        Path file = Files.writeString(folder.resolve("theirs"), "short");
        theirs.reload();
        assertThat(theirs.error().orElseThrow())
                .contains(file.toString(), "16 characters")
                .doesNotContain("short");
        Files.delete(file);
        theirs.reload();
        assertThat(theirs.error().orElseThrow()).contains("does not exist");
        assertThat(sync(client(ours, "b"))).isEqualTo(Samples.REPORT);

        Files.writeString(file, Samples.KEY);
        theirs.reload();
        assertThat(theirs.error()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"/v1/sync, '{', 400", "/v1/sync, '{}', 400", "/v2/sync, '{}', 404"})
    void aSignedCallThatMakesNoSenseIsRefused(String path, String body, int status) throws IOException {
        byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
        try (Socket call = begin(path, ours.sign("b" + path, bytes), bytes.length)) {
            call.getOutputStream().write(bytes);

            assertThat(new String(call.getInputStream().readNBytes(12), StandardCharsets.UTF_8))
                    .isEqualTo("HTTP/1.1 " + status);
        }
        assertThat(received).isEmpty();
    }

    @Test
    void aCallPastTheLimitIsCutOff() throws IOException {
        try (Socket call = begin(PeerProtocol.SYNC, "unchecked", 8 * PeerProtocol.MAX_BYTES)) {
            byte[] piece = new byte[PeerProtocol.MAX_BYTES];

            assertThatThrownBy(() -> {
                        for (int i = 0; i < 8; i++) {
                            call.getOutputStream().write(piece);
                        }
                    })
                    .isInstanceOf(SocketException.class);
        }
        assertThat(sync(client(ours, "b"))).isEqualTo(Samples.REPORT);
    }

    @Test
    void aStalledCallThatFillsTheLimitGivesWayToGenuineOnes() throws IOException {
        PeerClient client = client(ours, "b");
        try (Socket stalled = begin(PeerProtocol.SYNC, "unchecked", PeerProtocol.MAX_BYTES + 1)) {
            stalled.getOutputStream().write(new byte[PeerProtocol.MAX_BYTES]);
            stalled.setSoTimeout(10);

            await().atMost(Duration.ofSeconds(30))
                    .ignoreException(SocketTimeoutException.class)
                    .until(() -> {
                        assertThat(sync(client)).isEqualTo(Samples.REPORT);
                        return stalled.getInputStream().read() < 0;
                    });
        }
    }

    @Test
    void aRestartedPodGetsAFreshBreakerAndOneThatIsGoneIsDropped() {
        AtomicReference<List<DiscoveredPeer>> seen =
                new AtomicReference<>(List.of(new DiscoveredPeer("b", "1", address, true, false)));
        PeerClients clients = new PeerClients(VERTX, ours, seen::get);
        PeerClient first = clients.find("b").orElseThrow();

        seen.set(List.of(new DiscoveredPeer("b", "1", address, false, true)));
        assertThat(clients.find("b")).containsSame(first);
        assertThat(clients.others()).singleElement().matches(peer -> peer.terminating() && !peer.ready());
        seen.set(List.of(new DiscoveredPeer("b", "2", address, true, false)));
        assertThat(clients.find("b").orElseThrow()).isNotSameAs(first);
        seen.set(List.of());
        assertThat(clients.find("b")).isEmpty();
    }

    @Test
    void aPeerThatRefusesConnectionsIsSkippedAndRejoinsOnceItListens() throws IOException {
        Socket reserved = new Socket();
        reserved.bind(ANY_PORT);
        InetSocketAddress closed = (InetSocketAddress) reserved.getLocalSocketAddress();
        List<DiscoveredPeer> seen = List.of(
                new DiscoveredPeer("b", "1", address, true, false), new DiscoveredPeer("c", "1", closed, true, false));
        try (Rounds rounds = new Rounds(new PeerClients(VERTX, ours, () -> seen)::others)) {
            try (reserved) {
                for (int i = 0; i < 3; i++) {
                    CollectedCounts collected = rounds.collect(Samples.ORDERS);
                    assertThat(collected.silent()).containsExactly("c");
                    assertThat(collected.of(Samples.API).held()).isEqualTo(3);
                }
            }
            serve("c", theirs, closed);

            await().atMost(Duration.ofSeconds(30))
                    .until(() -> rounds.collect(Samples.ORDERS).silent().isEmpty());
        }
    }

    private InetSocketAddress serve(String name, PeerSecret secret, InetSocketAddress at) throws IOException {
        return server(name, secret).bind(at);
    }

    private PeerServer server(String name, PeerSecret secret) {
        return new PeerServer(
                VERTX,
                secret,
                name,
                orders -> {
                    received.add(orders);
                    return completedFuture(Samples.REPORT);
                },
                request -> new CompletableFuture<>(),
                () -> completedFuture(Samples.OVERVIEW),
                Optional::empty,
                app -> new CompletableFuture<>());
    }

    private PeerClient client(PeerSecret secret, String name) {
        return client(secret, name, address);
    }

    private static PeerClient client(PeerSecret secret, String name, InetSocketAddress at) {
        return new PeerClients(VERTX, secret, () -> List.of(new DiscoveredPeer(name, "1", at, true, false)))
                .find(name)
                .orElseThrow();
    }

    private static CountsReport sync(PeerClient client) {
        return client.sync(Samples.ORDERS).toCompletableFuture().join();
    }

    private Socket begin(String path, String signature, int length) throws IOException {
        Socket socket = new Socket(address.getAddress(), address.getPort());
        socket.setSoTimeout(30_000);
        socket.getOutputStream()
                .write(("POST " + path + " HTTP/1.1\r\nHost: wakeline\r\n" + PeerProtocol.SIGNATURE + ": " + signature
                                + "\r\nContent-Length: " + length + "\r\n\r\n")
                        .getBytes(StandardCharsets.UTF_8));
        return socket;
    }
}
