package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.wakeline.e2e.Waits;
import io.wakeline.peer.PeerClients;
import io.wakeline.peer.PeerSecret;
import io.wakeline.peer.PeerServer;
import io.wakeline.scaler.collect.DiscoveredPeer;
import io.wakeline.slots.LendCall;
import io.wakeline.slots.LenderCandidate;
import io.wakeline.slots.SlotRequest;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two real request paths in one JVM, which share {@code max-concurrency} over their signed peer ports. */
@ExtendWith(LeakCheck.class)
class TwoInterceptorsTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));

    /** Only the lender is Ready, which settles the choice. */
    private final ProxyFixture lender = onAStoppedClock();

    private final ProxyFixture borrower = onAStoppedClock();

    @TempDir
    Path folder;

    /** So that a slow machine cannot pass for a silent interceptor. */
    private static ProxyFixture onAStoppedClock() {
        return new ProxyFixture(new FakeClock());
    }

    @AfterEach
    void close() throws Exception {
        try (lender) {
            borrower.close();
        } finally {
            vertx.close().await();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void twoLongCallsThroughOneRunAtOnceOnTwoInstancesAndAThirdThroughTheOtherWaits(boolean throughLender)
            throws Exception {
        RawInstance second = lender.newInstance();
        join(true, lender.instance, second);
        ProxyFixture busy = throughLender ? lender : borrower;
        ProxyFixture other = throughLender ? borrower : lender;

        List<RawConnection> clients = List.of(busy.request("GET /long"), busy.request("GET /long"));
        RawConnection atFirst = lender.instance.acceptRequest();
        RawConnection atSecond = second.acceptRequest();
        RawConnection third = other.request("GET /third");
        other.awaitCounts(1, 0);
        third.expectSilence(100);
        other.awaitCounts(1, 0);

        atSecond.respond("200 OK", "Content-Length: 0", "Connection: close");
        assertThat(second.accept().serve().firstLine()).startsWith("GET /third");
        assertThat(third.message().statusAndOutcome()).isEqualTo("200");
        atFirst.respond("200 OK", "Content-Length: 0", "Connection: close");
        for (RawConnection client : clients) {
            assertThat(client.message().statusAndOutcome()).isEqualTo("200");
        }
    }

    @Test
    void withALenderOfAnOlderReleaseTheCapIsAppliedAlone() throws Exception {
        join(false, lender.instance);

        RawConnection first = borrower.request("GET /first");
        RawConnection app = lender.instance.acceptRequest();
        RawConnection second = borrower.request("GET /second");
        borrower.awaitCounts(1, 1);

        app.respond("200 OK", "Content-Length: 0", "Connection: close");
        assertThat(lender.instance.accept().serve().firstLine()).startsWith("GET /second");
        assertThat(first.message().statusAndOutcome()).isEqualTo("200");
        assertThat(second.message().statusAndOutcome()).isEqualTo("200");
    }

    private void join(boolean lends, RawInstance... serving) throws Exception {
        PeerSecret secret =
                new PeerSecret(Optional.of(Files.writeString(folder.resolve("secret"), "0123456789abcdef")));
        LendCall lend = lends
                ? lender.interceptor
                : request -> CompletableFuture.failedFuture(new UnsupportedOperationException());
        PeerServer server = new PeerServer(
                vertx,
                secret,
                "lender",
                lender.interceptor,
                lend,
                CompletableFuture::new,
                Optional::empty,
                app -> new CompletableFuture<>());
        DiscoveredPeer seen = new DiscoveredPeer("lender", "1", server.bind(ANY_PORT), true, false);
        LenderCandidate remote =
                new PeerClients(vertx, secret, () -> List.of(seen)).lenders().get(0);
        // A JVM's first call loads so many classes that it could time out.
        Waits.await()
                .until(() -> remote.lend()
                        .lend(new SlotRequest("warm-up", 1, Map.of()))
                        .handle((loan, failure) -> !lends || loan != null)
                        .toCompletableFuture()
                        .join());
        LenderCandidate unfit = new LenderCandidate("borrower", "1", false, borrower.interceptor);
        lender.interceptor.shareSlots(
                () -> List.of(new LenderCandidate("lender", "1", true, lender.interceptor), unfit));
        borrower.interceptor.shareSlots(() -> List.of(remote, unfit));
        lender.set("max-concurrency=1").ready(serving);
        borrower.set("max-concurrency=1").ready(serving);
    }
}
