package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Message;
import io.wakeline.e2e.Waits;
import io.wakeline.net.SocketBudget;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How connections are kept, shared and closed. */
@ExtendWith(LeakCheck.class)
class ConnectionsTest {
    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture();

    @Test
    void anHttp10ClientGetsNoChunksAndNeedsNoHost() throws Exception {
        RawConnection client = fixture.awake().connect().send("GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
        RawConnection app = fixture.instance.accept();

        assertThat(app.head().header("Host")).isEqualTo("127.0.0.1:" + fixture.port());
        app.respond("200 OK", "Transfer-Encoding: chunked")
                .send(RawConnection.chunk("plain") + "0\r\nX-Sum: 1\r\n\r\n");
        assertThat(client.rest()).isEqualTo("HTTP/1.1 200 OK\r\n\r\nplain");
    }

    @Test
    void anHttp10ConnectionIsKeptOnlyIfTheClientAsks() throws Exception {
        fixture.awake().instance.serveWith(1);
        RawConnection client = fixture.connect().send("GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n");

        assertThat(client.message().header("Connection")).isEqualTo("keep-alive");
        assertThat(client.send("GET / HTTP/1.0\r\n\r\n").rest()).isEqualTo(RawConnection.OK);
    }

    @Test
    void nothingAfterARequestToCloseIsForwarded() throws Exception {
        List<Message> seen = fixture.awake().instance.serveWith(1);
        RawConnection client = fixture.connect()
                .send(RawConnection.requestHead("GET /", "Connection: x, Close")
                        + RawConnection.requestHead("GET /no"));

        assertThat(client.message().header("Connection")).isEqualTo("close");
        client.expectEnd();
        assertThat(seen).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"HTTP/1.1 200 OK\r\nConnection: close", "HTTP/1.0 200 OK"})
    void anAppsLastResponseOnAConnectionDoesNotEndTheClients(String start) throws Exception {
        RawConnection client = fixture.awake().request("GET /");
        fixture.instance.acceptRequest().send(start + "\r\nContent-Length: 2\r\n\r\nok");

        client.expect(RawConnection.OK).request("POST /next");
        fixture.instance.accept().serve();
        client.expect(RawConnection.OK);
    }

    @Test
    void pipelinedRequestsAreAnsweredInOrderEvenIfTheClientHasClosedItsSide() throws Exception {
        RawConnection client = fixture.connect();
        for (int i = 0; i < 200; i++) {
            // Some clients put an empty line after a body.
            client.request("POST /" + i, "Content-Length: 1").send("x\r\n");
        }
        client.halfClose();
        fixture.awaitCounts(1, 0);

        RawConnection app = fixture.awake().instance.accept();
        for (int i = 0; i < 200; i++) {
            assertThat(app.message().firstLine()).isEqualTo("POST /" + i + " HTTP/1.1");
            app.respond("200 OK", "X-Number: " + i, "Content-Length: 0");
            assertThat(client.message().header("X-Number")).isEqualTo(String.valueOf(i));
        }
        client.expectEnd();
    }

    @Test
    void aClientThatPipelinesBehindAHeldRequestIsSlowed() throws Exception {
        RawConnection client = fixture.connect();

        new BulkSender(client, RawConnection.requestHead("GET /").repeat(2000)).awaitStall();
        fixture.awaitCounts(1, 0);
        fixture.listener.cut();
    }

    @Test
    void aClientThatPipelinesAndNeverReadsIsSlowed() throws Exception {
        RawConnection client = fixture.set("hosts=other.test").connect();

        new BulkSender(client, RawConnection.requestHead("GET /").repeat(2000)).awaitStall();
    }

    @Test
    void aClientThatClosesItsSideWhileHeldIsServed() throws Exception {
        RawConnection client =
                fixture.request("POST /", "Content-Length: 4").send("body").halfClose();
        client.expect("HTTP");

        assertThat(fixture.awake().instance.accept().serve().body()).isEqualTo("body");
        assertThat(client.rest()).startsWith("/1.1 200 OK\r\n").endsWith("\r\n\r\nok");
        assertThat(fixture.outcome()).isEqualTo("200 served");
    }

    @Test
    void aClientThatHasClosedItsSideGetsAStreamWithLongPauses() throws Exception {
        RawConnection client = fixture.awake().request("GET /").halfClose();
        RawConnection app = fixture.instance.acceptRequest();
        client.expect("H");
        app.respond("200 OK", "Content-Length: 4");
        client.expect("TTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n").expectSilence(1200);

        app.send("late");
        assertThat(client.rest()).isEqualTo("late");
    }

    @Test
    void aClientThatHasClosedItsSideGetsAllOfADownloadThatItReadsSlowly() throws Exception {
        RawConnection client = fixture.awake().request("GET /").halfClose().expect("H");
        RawConnection app = fixture.instance.acceptRequest().respond("200 OK", "Content-Length: 5000000000");
        client.head();

        new BulkSender(app, BulkSender.BLOCK).stallsUntilReadBy(client);
    }

    @Test
    void aClientThatLeavesBeforeTheAnswerEndsItsRequestAtTheApp() throws Exception {
        RawConnection client = fixture.awake().request("GET /");
        RawConnection app = fixture.instance.acceptRequest();

        client.close();
        app.expectEnd();
        assertThat(fixture.outcome()).isEqualTo("0 client-left");
    }

    @Test
    void clientsShareAPooledConnectionUntilItHasBeenIdle() throws Exception {
        RawConnection first = fixture.awake().request("GET /first");
        RawConnection app = fixture.instance.accept();
        app.serve();
        first.expect(RawConnection.OK);

        fixture.request("GET /second");
        assertThat(app.serve().firstLine()).isEqualTo("GET /second HTTP/1.1");
        app.expectEnd();
    }

    @Test
    void whatABurstLeftInThePoolGivesWayToNewClients() throws Exception {
        try (ProxyFixture limited =
                new ProxyFixture(InetAddress.getLoopbackAddress(), 1, new SocketBudget(64, 0)).awake()) {
            Map<RawConnection, RawConnection> burst = new HashMap<>();
            for (int i = 0; i < 24; i++) {
                burst.put(limited.request("GET /", "Connection: close"), limited.instance.acceptRequest());
            }
            for (Map.Entry<RawConnection, RawConnection> call : burst.entrySet()) {
                call.getValue().send(RawConnection.OK);
                assertThat(call.getKey().rest()).endsWith("ok");
            }

            limited.ready();
            for (int held = 1; held <= 48; held++) {
                limited.request("GET /");
                limited.awaitCounts(held, 0);
            }
        }
    }

    /** Were the busy client's pooled connection never to yield, the others would wait for as long as it goes on. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void anAppWithFewThreadsServesEveryClientWhileOthersKeepItBusy(int threads) throws Exception {
        try (ProxyFixture wide = new ProxyFixture(InetAddress.getLoopbackAddress(), 4).awake()) {
            wide.instance.serveWith(threads);
            CountDownLatch unserved = new CountDownLatch(6);
            List<Future<Boolean>> clients = new ArrayList<>();
            for (int i = 0; i < 6; i++) {
                RawConnection client = wide.connect();
                clients.add(RawConnection.inBackground(() -> {
                    for (int sent = 1; unserved.getCount() > 0; sent++) {
                        client.request("POST /", "Content-Length: 0").expect(RawConnection.OK);
                        if (sent == 3) {
                            unserved.countDown();
                        }
                    }
                    return true;
                }));
            }

            assertThat(unserved.await(Waits.LIMIT.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();
            for (Future<Boolean> client : clients) {
                assertThat(client.get()).isTrue();
            }
        }
    }

    @Test
    void aDrainClosesIdleConnectionsAndLetsTheOthersFinish() throws Exception {
        RawConnection idle = fixture.awake().request("GET /");
        RawConnection app = fixture.instance.accept();
        app.serve();
        idle.expect(RawConnection.OK);
        RawConnection streaming = fixture.request("GET /");
        app.head();
        app.respond("200 OK", "Content-Length: 2");
        streaming.head();
        RawConnection slow = fixture.connect().send("GET / HTTP/1.1\r\n");
        RawConnection waiting = fixture.request("GET /");
        RawConnection second = fixture.instance.acceptRequest();

        fixture.listener.drain();
        idle.expectEnd();
        slow.send("Host: a\r\n\r\n");
        fixture.instance.accept().serve();
        second.send(RawConnection.OK);
        app.send("ok");

        assertThat(streaming.rest()).isEqualTo("ok");
        assertThat(waiting.rest()).contains("Connection: close").endsWith("ok");
        assertThat(slow.rest()).contains("Connection: close").endsWith("ok");
    }
}
