package io.wakeline.http1;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.channel.epoll.Epoll;
import io.wakeline.net.SocketBudget;
import io.wakeline.net.fastpath.Transport;
import java.io.IOException;
import java.util.Random;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A TCP connection that has its instance. */
@ExtendWith(LeakCheck.class)
class TcpRelayTest {
    private final ProxyFixture fixture = new ProxyFixture().awake();

    @AutoClose
    private final TcpPort port = new TcpPort(fixture);

    private RawConnection client;
    private RawConnection app;

    private void open() throws IOException {
        client = port.connect();
        app = port.accept(client);
    }

    private static String random(int seed, int length) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return new String(bytes, ISO_8859_1);
    }

    @Test
    void whatLooksLikeHttpIsNotRead() throws Exception {
        open();
        String request = RawConnection.requestHead("GET /.wakeline/healthz", "X-Forwarded-For: 127.0.0.9");

        client.send(request);

        app.expect(request).close();
        client.expectEnd();
        fixture.awaitCounts(0, 1);
        client.close();
        assertThat(fixture.outcome()).isEqualTo("0 served");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oneDirectionGoesOnAfterTheOtherHasEnded(boolean clientFirst) throws Exception {
        open();
        RawConnection first = clientFirst ? client : app;
        RawConnection second = clientFirst ? app : client;

        first.send("bye").halfClose();
        assertThat(second.rest()).isEqualTo("bye");
        new BulkSender(second, BulkSender.BLOCK).stallsUntilReadBy(first);
        second.send("last").close();

        assertThat(first.rest()).isEqualTo("last");
        assertThat(fixture.outcome()).isEqualTo("0 served");
    }

    @Test
    void eachDirectionIsSlowedByItsOwnReaderAlone() throws Exception {
        open();
        BulkSender up = new BulkSender(client, BulkSender.BLOCK);
        up.awaitStall();

        new BulkSender(app, BulkSender.BLOCK).stallsUntilReadBy(client);
        up.stallsUntilReadBy(app);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void largeStreamsAreSplicedAndNeverMix(boolean upwards) throws Exception {
        open();
        RawConnection otherClient = port.connect();
        RawConnection otherApp = port.accept(otherClient);
        String one = random(1, 8 << 20);
        String other = random(2, 8 << 20);

        RawConnection.inBackground(() -> (upwards ? client : app).send(one).halfClose());
        RawConnection.inBackground(
                () -> (upwards ? otherClient : otherApp).send(other).halfClose());
        Future<String> otherRead = RawConnection.inBackground((upwards ? otherApp : otherClient)::rest);

        assertThat((upwards ? app : client).rest().equals(one)).isTrue();
        assertThat(otherRead.get().equals(other)).isTrue();
        assumeTrue(Epoll.isAvailable());
        assertThat(fixture.spliced()).isPositive();
    }

    @Test
    void smallMessagesAfterALargeOneAreCopiedAgain() throws Exception {
        open();
        String large = random(3, 2 << 20);
        RawConnection.inBackground(() -> app.send(large));
        client.expect(large);
        exchangeSmallMessages();
        long spliced = fixture.spliced();

        exchangeSmallMessages();

        assertThat(fixture.spliced()).isEqualTo(spliced);
    }

    private void exchangeSmallMessages() throws IOException {
        for (int i = 0; i < 5; i++) {
            app.send("row");
            client.expect("row");
            fixture.letLoopsRun(); // Or one move may take several.
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aResetArrivesAsAResetBehindTheLastWords(boolean byClient) throws Exception {
        open();
        Runnable resume = fixture.stallLoop();
        (byClient ? client : app).send("FATAL").reset();
        resume.run();

        (byClient ? app : client).expect("FATAL").expectReset();
        assertThat(fixture.outcome()).isEqualTo(byClient ? "0 client-left" : "0 stream-cut");
    }

    @Test
    void aResetAfterTheClientsCloseIsNoFailure() throws Exception {
        open();
        client.send("goodbye").halfClose();
        assertThat(app.rest()).isEqualTo("goodbye");

        app.reset();

        client.expectReset();
        assertThat(fixture.outcome()).isEqualTo("0 served");
    }

    /** Whichever system call meets the reset uses it up: a read, a write or a splice. */
    @Test
    void aStreamThatIsResetInMidFlowNeverLooksComplete() throws Exception {
        for (int i = 0; i < 40; i++) {
            open();
            RawConnection from = app;
            String bytes = BulkSender.BLOCK.repeat(1 + i % 8);
            RawConnection.inBackground(() -> {
                from.send(bytes).reset();
                return bytes;
            });

            client.expectReset();
            assertThat(fixture.outcome()).isEqualTo("0 stream-cut");
        }
    }

    @Test
    void aResetThatAWriteMeetsIsPassedOn() throws Exception {
        open();
        Runnable resume = fixture.stallLoop();
        client.send("query");
        app.reset();
        resume.run();

        client.expectReset();
        assertThat(fixture.outcome()).isEqualTo("0 stream-cut");
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void aSideThatGoesWhileTheOtherIsStuckSendingEndsIt(boolean clientGoes, boolean halfClosesFirst) throws Exception {
        open();
        RawConnection going = clientGoes ? client : app;
        RawConnection sending = clientGoes ? app : client;
        new BulkSender(sending, BulkSender.BLOCK).awaitStall();
        if (halfClosesFirst) {
            going.halfClose();
            sending.expectEnd();
        }

        going.close();

        fixture.awaitCounts(0, 0);
    }

    @Test
    void aHalfClosedClientThatVanishesFreesItsPlaceThoughTheAppStaysSilent() throws Exception {
        assumeTrue(Epoll.isAvailable());
        open();
        client.halfClose();
        app.expectEnd();

        client.reset();

        assertThat(fixture.outcome()).isEqualTo("0 client-left");
    }

    @Test
    void pastTheLimitOnBuffersAStalledStreamIsCut() throws Exception {
        try (TcpPort small = new TcpPort(new ProxyFixture(new Transport(1, new SocketBudget(4096, 0), 640 * 1024)))) {
            small.proxy.awake();
            RawConnection idle = small.connect();
            RawConnection idleAtApp = small.accept(idle);
            for (int i = 0; i < 3; i++) {
                new BulkSender(small.accept(small.connect()), BulkSender.BLOCK);
            }

            assertThat(small.proxy.outcome()).isEqualTo("0 stream-cut");
            idle.send("still here");
            idleAtApp.expect("still here");
        }
    }
}
