package io.wakeline.http1;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.epoll.Epoll;
import io.wakeline.e2e.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Answers of a stated length that are long enough to be spliced. Nobody must be able to tell that they are. */
@ExtendWith(LeakCheck.class)
class SplicedResponsesTest {
    private static final int LENGTH = 1 << 20;
    private static final int PIECE = 16 * 1024;
    private static final String STATED = "Content-Length: " + LENGTH;

    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture().awake();

    private static String noise(int seed, int length) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return new String(bytes, ISO_8859_1);
    }

    /** In step, so that the client never falls behind. */
    private static void pass(RawConnection app, RawConnection client, int length) throws IOException {
        for (int at = 0; at < length; at += PIECE) {
            String piece = noise(at, Math.min(PIECE, length - at));
            app.send(piece);
            client.expect(piece);
        }
    }

    @Test
    void aClientThatKeepsUpGetsItAllSplicedAndBothConnectionsGoOn() throws Exception {
        RawConnection client = fixture.request("GET /");
        RawConnection app = fixture.instance.accept();
        for (int i = 0; i < 2; i++) {
            app.head();
            app.respond("200 OK", STATED);
            client.head();
            pass(app, client, LENGTH);
            assertThat(fixture.outcome()).isEqualTo("200 served");
            client.request("GET /next");
        }

        app.serve();
        client.expect(RawConnection.OK);
        assertThat(fixture.spliced()).isEqualTo(Epoll.isAvailable() ? 2L * LENGTH : 0);
    }

    @Test
    void clientsThatFallBehindInTurnEachGetTheirOwnBytes() throws Exception {
        int pieces = 1024;
        List<RawConnection> clients = new ArrayList<>();
        List<Future<RawConnection>> apps = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            int first = i * pieces;
            clients.add(fixture.request("GET /" + i));
            RawConnection app = fixture.instance.acceptRequest().respond("200 OK", "Content-Length: " + pieces * PIECE);
            clients.get(i).head();
            apps.add(RawConnection.inBackground(() -> {
                for (int piece = 0; piece < pieces; piece++) {
                    app.send(noise(first + piece, PIECE));
                }
                return app;
            }));
        }

        for (int from = 0; from < pieces; from += 128) {
            for (int i = 0; i < clients.size(); i++) {
                for (int piece = from; piece < from + 128; piece++) {
                    clients.get(i).expect(noise(i * pieces + piece, PIECE));
                }
            }
        }
        for (Future<RawConnection> app : apps) {
            app.get();
            assertThat(fixture.outcome()).isEqualTo("200 served");
        }
    }

    @Test
    void nothingIsSplicedUnderMemoryPressure() throws Exception {
        RawConnection client = fixture.request("GET /");
        RawConnection app = fixture.instance.acceptRequest().respond("200 OK", STATED);
        client.head();
        Runnable relief = fixture.causeMemoryPressure();
        pass(app, client, LENGTH / 2);
        assertThat(fixture.spliced()).isZero();

        relief.run();
        pass(app, client, LENGTH / 2);
        assertThat(fixture.spliced()).isEqualTo(Epoll.isAvailable() ? LENGTH / 2 : 0);
    }

    @Test
    void aTunnelOutlastsALengthThatItsSwitchStated() throws Exception {
        RawConnection client = fixture.request("GET /", "Upgrade: custom/1", "Connection: Upgrade");
        RawConnection app = fixture.instance
                .acceptRequest()
                .respond("101 Switching Protocols", "Upgrade: custom/1", "Connection: Upgrade", STATED);
        client.head();

        pass(app, client, LENGTH + PIECE);
        assertThat(fixture.spliced()).isZero();
    }

    @Test
    void whatAnAppSendsPastTheStatedLengthNeverReachesTheClient() throws Exception {
        RawConnection client = fixture.request("GET /");
        RawConnection app = fixture.instance.acceptRequest().respond("200 OK", STATED);
        client.head();
        pass(app, client, LENGTH - 3);

        app.send("endHTTP/1.1 500 Stray\r\n\r\n");
        client.expect("end").request("GET /next");
        fixture.instance.accept().serve();
        client.expect(RawConnection.OK);
    }

    @ParameterizedTest
    @CsvSource({"HEAD, 200 OK", "GET, 304 Not Modified"})
    void aLengthWithNoBodyBehindItIsNotWaitedFor(String method, String status) throws Exception {
        RawConnection client = fixture.request(method + " /");
        RawConnection app = fixture.instance.acceptRequest().respond(status, STATED);
        client.head();

        client.request("GET /next");
        app.serve();
        client.expect(RawConnection.OK);
        assertThat(fixture.spliced()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anAppThatBreaksOffCutsTheAnswer(boolean reset) throws Exception {
        RawConnection client = fixture.request("GET /");
        RawConnection app = fixture.instance.acceptRequest().respond("200 OK", STATED);
        Message head = client.head();
        pass(app, client, LENGTH / 2);

        if (reset) {
            app.reset();
        } else {
            app.close();
        }
        client.expectCut(head);
        assertThat(fixture.outcome()).isEqualTo("200 stream-cut");
    }

    @Test
    void anAppThatClosesRightAfterItsAnswerLosesNoneOfIt() throws Exception {
        RawConnection client = fixture.request("GET /");
        RawConnection app = fixture.instance.acceptRequest().respond("200 OK", STATED, "Connection: close");
        RawConnection.inBackground(() -> app.send(noise(1, LENGTH)).halfClose());

        client.head();
        client.expect(noise(1, LENGTH));
        assertThat(fixture.outcome()).isEqualTo("200 served");
    }

    @Test
    void aClientThatLeavesAtFullSpeedLeavesNothingForTheNext() throws Exception {
        for (int i = 0; i < 20; i++) {
            RawConnection client = fixture.request("GET /");
            RawConnection app = fixture.instance.acceptRequest().respond("200 OK", "Content-Length: 5000000000");
            String block = noise(i, LENGTH);
            client.head();
            RawConnection.inBackground(
                    () -> app.send(block).send(block).send(block).send(block));

            client.expect(block).reset();
            assertThat(fixture.outcome()).isEqualTo("200 client-left");
        }
    }

    @Test
    void splicedBytesCountAsActivityAndTheirAbsenceAsSilence() throws Exception {
        FakeClock clock = new FakeClock();
        try (ProxyFixture timed = new ProxyFixture(clock)) {
            RawConnection client = timed.set("idle-timeout=50ms").awake().request("GET /");
            RawConnection app = timed.instance.acceptRequest().respond("200 OK", STATED);
            Message head = client.head();
            for (int i = 0; i < 4; i++) {
                clock.advance(Duration.ofMillis(40));
                pass(app, client, PIECE);
                timed.expectNoFurtherOutcome();
            }

            clock.advance(Duration.ofMillis(60));
            client.expectCut(head);
            assertThat(timed.outcome()).isEqualTo("200 stream-cut");
        }
    }
}
