package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Message;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(LeakCheck.class)
class TunnelsTest {
    private static final String[] UPGRADE = {"Upgrade: custom/1", "Connection: Upgrade"};
    private static final String SWITCHED =
            "HTTP/1.1 101 Switching Protocols\r\nUpgrade: custom/1\r\nConnection: Upgrade\r\n\r\n";

    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture();

    private RawConnection client;
    private RawConnection app;

    private void open() throws IOException {
        client = fixture.awake().request("GET /", UPGRADE);
        app = fixture.instance.acceptRequest().send(SWITCHED);
        client.expect(SWITCHED);
    }

    @Test
    void bytesThatEitherSideSendsEarlyArriveAfterTheSwitchAndUnparsed() throws Exception {
        String early = "\r\n\0" + RawConnection.requestHead("GET /inner") + "e".repeat(20_000);
        client = fixture.connect()
                .send(RawConnection.requestHead(
                                "GET /", "Connection: keep-alive, upgrade", "Upgrade: custom/1", "Upgrade: b")
                        + early);
        fixture.awaitCounts(1, 0);
        app = fixture.awake().instance.accept();

        assertThat(app.head().fields()).contains("Upgrade: custom/1, b", "Connection: Upgrade");
        app.expectSilence(RawConnection.QUIET_MILLIS);
        app.send(SWITCHED + "\r\n" + RawConnection.OK);
        assertThat(client.head().fields()).contains(UPGRADE);
        client.expect("\r\n" + RawConnection.OK).send("later");
        app.expect(early + "later");
    }

    @Test
    void aStopCutsTunnelsThatFallSilentAndNoOtherRequest() throws Exception {
        FakeClock clock = new FakeClock();
        try (ProxyFixture timed = new ProxyFixture(clock).awake()) {
            RawConnection silent = timed.request("GET /", UPGRADE);
            timed.instance.acceptRequest().send(SWITCHED);
            silent.expect(SWITCHED);
            RawConnection events = timed.request("GET /events");
            RawConnection eventsAtApp = timed.instance.acceptRequest().respond("200 OK", "Content-Length: 2");
            events.head();
            RawConnection late = timed.request("GET /", UPGRADE);
            RawConnection lateAtApp = timed.instance.acceptRequest();
            clock.advance(Duration.ofSeconds(10));

            timed.listener.drainAlone(Duration.ofSeconds(3));
            timed.letLoopsRun();
            lateAtApp.send(SWITCHED);
            late.expect(SWITCHED);
            clock.advance(Duration.ofSeconds(2));
            timed.expectNoFurtherOutcome();
            late.send("ping");
            lateAtApp.expect("ping");

            clock.advance(Duration.ofSeconds(1));
            silent.expectReset();
            timed.awaitCounts(0, 2);
            clock.advance(Duration.ofSeconds(2));
            late.expectReset();
            eventsAtApp.send("ok");
            events.expect("ok");
        }
    }

    /** Docker's exec does this. */
    @ParameterizedTest
    @ValueSource(ints = {0, 2, 4})
    void aRequestWithABodyCanSwitchHoweverMuchOfItHasArrived(int arrived) throws Exception {
        client = fixture.awake().request("POST /", "Content-Length: 4", UPGRADE[0], UPGRADE[1]);
        client.send("body".substring(0, arrived));
        app = fixture.instance.accept();

        assertThat(app.head().fields()).contains(UPGRADE);
        app.expect("body".substring(0, arrived)).send(SWITCHED);
        client.expect(SWITCHED).send("body".substring(arrived) + " and more").halfClose();
        assertThat(app.rest()).isEqualTo("body".substring(arrived) + " and more");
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
    void oneDirectionGoesOnAfterTheOtherHasEnded(boolean clientFirst) throws Exception {
        open();
        RawConnection first = clientFirst ? client : app;
        RawConnection second = clientFirst ? app : client;

        first.send("bye").halfClose();
        assertThat(second.rest()).isEqualTo("bye");
        new BulkSender(second, BulkSender.BLOCK).stallsUntilReadBy(first);
        fixture.awaitCounts(0, 1);
        second.send("last").halfClose();
        assertThat(first.rest()).isEqualTo("last");
        assertThat(fixture.outcome()).isEqualTo("101 served");
    }

    @Test
    void aCloseThatComesBeforeTheSwitchFollowsTheEarlyBytes() throws Exception {
        client = fixture.request("GET /", UPGRADE).send("all").halfClose().expect("H");
        app = fixture.awake().instance.acceptRequest().send(SWITCHED);

        assertThat(app.rest()).isEqualTo("all");
        app.send("answer").close();
        assertThat(client.rest()).startsWith("TTP/1.1 101 ").endsWith("\r\n\r\nanswer");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aResetArrivesAsAReset(boolean byClient) throws Exception {
        open();

        (byClient ? client : app).reset();
        (byClient ? app : client).expectReset();
        assertThat(fixture.outcome()).isEqualTo(byClient ? "101 client-left" : "101 stream-cut");
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void aSideThatGoesWhileTheOtherIsStuckSendingEndsTheTunnel(boolean clientGoes, boolean halfClosesFirst)
            throws Exception {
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

    @ParameterizedTest
    @ValueSource(strings = {"200 OK", "403 Forbidden"})
    void aRefusedUpgradeIsRelayedWholeAndWhatFollowsIsARequestOfItsOwn(String status) throws Exception {
        client = fixture.awake()
                .connect()
                .send(RawConnection.requestHead("GET /", UPGRADE) + RawConnection.requestHead("GET /next"));
        app = fixture.instance
                .acceptRequest()
                .respond(status, "Content-Length: " + BulkSender.BLOCK.length(), "X-Why: no");
        app.send(BulkSender.BLOCK);

        Message refusal = client.message();
        assertThat(refusal.firstLine()).endsWith(status);
        assertThat(refusal.header("X-Why")).isEqualTo("no");
        assertThat(refusal.body()).isEqualTo(BulkSender.BLOCK);
        assertThat(app.serve().fields()).contains("X-Forwarded-For: 127.0.0.1");
        client.expect(RawConnection.OK);
    }

    @Test
    void anAppCanDemandAnUpgrade() throws Exception {
        client = fixture.awake().request("GET /");
        fixture.instance.acceptRequest().respond("426 Upgrade Required", UPGRADE[0], UPGRADE[1], "Content-Length: 0");

        assertThat(client.message().fields()).contains(UPGRADE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.1\r\nConnection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AA",
                "HTTP/1.1\r\nUpgrade: custom/1",
                "HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: custom/1\r\nTransfer-Encoding: chunked",
                "HTTP/1.0\r\nConnection: Upgrade\r\nUpgrade: custom/1"
            })
    void anOfferThatIsNotPassedOnCannotBeTakenUp(String offer) throws Exception {
        client = fixture.awake().connect().send("GET / " + offer + "\r\nHost: a\r\n\r\n");
        app = fixture.instance.accept();

        assertThat(app.head().header("Upgrade")).isNull();
        app.send(SWITCHED);
        assertThat(client.message().statusAndOutcome()).isEqualTo("502 upstream-failed");
    }
}
