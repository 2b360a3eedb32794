package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Message;
import io.wakeline.e2e.Patience;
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
    private final Rig rig = new Rig();

    @Test
    void anHttp10ClientGetsNoChunksAndNeedsNoHost() throws Exception {
        Peer client = rig.awake().connect().send("GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
        Peer app = rig.pod.accept();

        assertThat(app.head().header("Host")).isEqualTo("127.0.0.1:" + rig.port());
        app.respond("200 OK", "Transfer-Encoding: chunked").send(Peer.chunk("plain") + "0\r\nX-Sum: 1\r\n\r\n");
        assertThat(client.rest()).isEqualTo("HTTP/1.1 200 OK\r\n\r\nplain");
    }

    @Test
    void anHttp10ConnectionIsKeptOnlyIfTheClientAsks() throws Exception {
        rig.awake().pod.serveWith(1);
        Peer client = rig.connect().send("GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n");

        assertThat(client.message().header("Connection")).isEqualTo("keep-alive");
        assertThat(client.send("GET / HTTP/1.0\r\n\r\n").rest()).isEqualTo(Peer.OK);
    }

    @Test
    void nothingAfterARequestToCloseIsForwarded() throws Exception {
        List<Message> seen = rig.awake().pod.serveWith(1);
        Peer client =
                rig.connect().send(Peer.requestHead("GET /", "Connection: x, Close") + Peer.requestHead("GET /no"));

        assertThat(client.message().header("Connection")).isEqualTo("close");
        client.expectEnd();
        assertThat(seen).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"HTTP/1.1 200 OK\r\nConnection: close", "HTTP/1.0 200 OK"})
    void anAppsLastResponseOnAConnectionDoesNotEndTheClients(String start) throws Exception {
        Peer client = rig.awake().request("GET /");
        rig.pod.take().send(start + "\r\nContent-Length: 2\r\n\r\nok");

        client.expect(Peer.OK).request("POST /next");
        rig.pod.accept().serve();
        client.expect(Peer.OK);
    }

    @Test
    void pipelinedRequestsAreAnsweredInOrderEvenIfTheClientHasClosedItsSide() throws Exception {
        Peer client = rig.connect();
        for (int i = 0; i < 200; i++) {
            // Some clients put an empty line after a body.
            client.request("POST /" + i, "Content-Length: 1").send("x\r\n");
        }
        client.halfClose();
        rig.awaitCounts(1, 0);

        Peer app = rig.awake().pod.accept();
        for (int i = 0; i < 200; i++) {
            assertThat(app.message().firstLine()).isEqualTo("POST /" + i + " HTTP/1.1");
            app.respond("200 OK", "X-Number: " + i, "Content-Length: 0");
            assertThat(client.message().header("X-Number")).isEqualTo(String.valueOf(i));
        }
        client.expectEnd();
    }

    @Test
    void aClientThatPipelinesBehindAHeldRequestIsSlowed() throws Exception {
        Peer client = rig.connect();

        new Flood(client, Peer.requestHead("GET /").repeat(2000)).awaitStall();
        rig.awaitCounts(1, 0);
        rig.listener.cut();
    }

    @Test
    void aClientThatPipelinesAndNeverReadsIsSlowed() throws Exception {
        Peer client = rig.set("hosts=other.test").connect();

        new Flood(client, Peer.requestHead("GET /").repeat(2000)).awaitStall();
    }

    @Test
    void aClientThatClosesItsSideWhileHeldIsServed() throws Exception {
        Peer client = rig.request("POST /", "Content-Length: 4").send("body").halfClose();
        client.expect("HTTP");

        assertThat(rig.awake().pod.accept().serve().body()).isEqualTo("body");
        assertThat(client.rest()).startsWith("/1.1 200 OK\r\n").endsWith("\r\n\r\nok");
        assertThat(rig.outcome()).isEqualTo("200 served");
    }

    @Test
    void aClientThatHasClosedItsSideGetsAStreamWithLongPauses() throws Exception {
        Peer client = rig.awake().request("GET /").halfClose();
        Peer app = rig.pod.take();
        client.expect("H");
        app.respond("200 OK", "Content-Length: 4");
        client.expect("TTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n").expectSilence(1200);

        app.send("late");
        assertThat(client.rest()).isEqualTo("late");
    }

    @Test
    void aClientThatHasClosedItsSideGetsAllOfADownloadThatItReadsSlowly() throws Exception {
        Peer client = rig.awake().request("GET /").halfClose().expect("H");
        Peer app = rig.pod.take().respond("200 OK", "Content-Length: 5000000000");
        client.head();

        new Flood(app, Flood.BLOCK).stallsUntilReadBy(client);
    }

    @Test
    void aClientThatLeavesBeforeTheAnswerEndsItsRequestAtTheApp() throws Exception {
        Peer client = rig.awake().request("GET /");
        Peer app = rig.pod.take();

        client.close();
        app.expectEnd();
        assertThat(rig.outcome()).isEqualTo("0 client-left");
    }

    @Test
    void clientsShareAPooledConnectionUntilItHasBeenIdle() throws Exception {
        Peer first = rig.awake().request("GET /first");
        Peer app = rig.pod.accept();
        app.serve();
        first.expect(Peer.OK);

        rig.request("GET /second");
        assertThat(app.serve().firstLine()).isEqualTo("GET /second HTTP/1.1");
        app.expectEnd();
    }

    @Test
    void whatABurstLeftInThePoolGivesWayToNewClients() throws Exception {
        try (Rig tight = new Rig(InetAddress.getLoopbackAddress(), 1, new SocketBudget(64)).awake()) {
            Map<Peer, Peer> burst = new HashMap<>();
            for (int i = 0; i < 24; i++) {
                burst.put(tight.request("GET /", "Connection: close"), tight.pod.take());
            }
            for (Map.Entry<Peer, Peer> call : burst.entrySet()) {
                call.getValue().send(Peer.OK);
                assertThat(call.getKey().rest()).endsWith("ok");
            }

            tight.ready();
            for (int held = 1; held <= 48; held++) {
                tight.request("GET /");
                tight.awaitCounts(held, 0);
            }
        }
    }

    /** Were the busy client's pooled connection never to yield, the others would wait for as long as it goes on. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void anAppWithFewThreadsServesEveryClientWhileOthersKeepItBusy(int threads) throws Exception {
        try (Rig wide = new Rig(InetAddress.getLoopbackAddress(), 4).awake()) {
            wide.pod.serveWith(threads);
            CountDownLatch unserved = new CountDownLatch(6);
            List<Future<Boolean>> clients = new ArrayList<>();
            for (int i = 0; i < 6; i++) {
                Peer client = wide.connect();
                clients.add(Peer.meanwhile(() -> {
                    for (int sent = 1; unserved.getCount() > 0; sent++) {
                        client.request("POST /", "Content-Length: 0").expect(Peer.OK);
                        if (sent == 3) {
                            unserved.countDown();
                        }
                    }
                    return true;
                }));
            }

            assertThat(unserved.await(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();
            for (Future<Boolean> client : clients) {
                assertThat(client.get()).isTrue();
            }
        }
    }

    @Test
    void aDrainClosesIdleConnectionsAndLetsTheOthersFinish() throws Exception {
        Peer idle = rig.awake().request("GET /");
        Peer app = rig.pod.accept();
        app.serve();
        idle.expect(Peer.OK);
        Peer streaming = rig.request("GET /");
        app.head();
        app.respond("200 OK", "Content-Length: 2");
        streaming.head();
        Peer slow = rig.connect().send("GET / HTTP/1.1\r\n");
        Peer waiting = rig.request("GET /");
        Peer second = rig.pod.take();

        rig.listener.drain();
        idle.expectEnd();
        slow.send("Host: a\r\n\r\n");
        rig.pod.accept().serve();
        second.send(Peer.OK);
        app.send("ok");

        assertThat(streaming.rest()).isEqualTo("ok");
        assertThat(waiting.rest()).contains("Connection: close").endsWith("ok");
        assertThat(slow.rest()).contains("Connection: close").endsWith("ok");
    }
}
