package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.app.AppId;
import io.wakeline.app.PortRoute;
import io.wakeline.e2e.Waits;
import io.wakeline.settings.value.Protocol;
import java.net.ConnectException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A TCP connection in its revision's queue, and its time limits. */
@ExtendWith(LeakCheck.class)
class TcpHoldingTest {
    private final FakeClock clock = new FakeClock();
    private final ProxyFixture fixture = new ProxyFixture(clock);

    @AutoClose
    private final TcpPort port = new TcpPort(fixture);

    @AutoClose
    private final LogLines log = new LogLines();

    private RawConnection held(int position) throws Exception {
        RawConnection client = port.connect();
        fixture.awaitCounts(position, 0);
        fixture.letLoopsRun();
        return client;
    }

    @Test
    void aSilentClientIsHeldAndThenGreeted() throws Exception {
        RawConnection client = held(1);
        assertThat(fixture.counts().wokenBy().orElseThrow().request()).isEqualTo("TCP connection from 127.0.0.1");

        fixture.awake();

        port.accept(client);
        fixture.awaitCounts(0, 1);
    }

    @Test
    void aHeldClientIsSlowedAndLosesNothing() throws Exception {
        BulkSender sender = new BulkSender(held(1), BulkSender.BLOCK);
        sender.awaitStall();

        sender.stallsUntilReadBy(fixture.awake().instance.accept());
    }

    @Test
    void aClientThatHasSentAllAndClosedIsStillPassedOn() throws Exception {
        RawConnection client = held(1);
        clock.advance(Duration.ofSeconds(10));
        client.send("fire and forget").close();

        assertThat(fixture.awake().instance.accept().rest()).isEqualTo("fire and forget");
    }

    @Test
    void aClientThatOnlyListensMayHalfCloseAtOnce() throws Exception {
        RawConnection client = port.connect().halfClose();
        fixture.awaitCounts(1, 0);

        fixture.awake();

        port.accept(client).expectEnd();
    }

    @Test
    void aClientThatGivesUpOnAGreetingNeverReachesTheApp() throws Exception {
        RawConnection client = held(1);
        clock.advance(Duration.ofSeconds(1));

        client.close();

        assertThat(fixture.outcome()).isEqualTo("0 client-left");
        fixture.awaitCounts(0, 0);
    }

    @Test
    void aResetFreesItsPlace() throws Exception {
        held(1).send("hello").reset();

        assertThat(fixture.outcome()).isEqualTo("0 client-left");
    }

    @Test
    void connectionsTakeTheirTurnsWithinMaxConcurrency() throws Exception {
        fixture.set("max-concurrency=1");
        RawConnection first = held(1);
        RawConnection second = held(2);
        RawConnection third = held(3);
        fixture.awake();

        int waiting = 2;
        for (RawConnection client : new RawConnection[] {first, second, third}) {
            RawConnection app = port.accept(client);
            fixture.awaitCounts(waiting--, 1);
            client.close();
            app.close();
        }
    }

    @Test
    void oneBeyondMaxHeldIsResetAndTheLogSaysWhy() throws Exception {
        fixture.set("max-held=1");
        held(1);

        Runnable resume = fixture.stallLoop(); // Or the reset may come before connect returns.
        RawConnection surplus = port.connect();
        resume.run();

        surplus.expectReset();
        assertThat(fixture.outcome()).isEqualTo("0 queue-full");
        assertThat(log.with("closed a TCP connection from 127.0.0.1: queue-full: too many"))
                .hasSize(1);
    }

    @Test
    void timeoutLimitsOnlyTheWaitForAnInstance() throws Exception {
        fixture.set("timeout=10s");
        RawConnection late = held(1);
        clock.advance(Duration.ofSeconds(5));
        RawConnection inTime = held(2);

        clock.advance(Duration.ofSeconds(5));
        late.expectReset();
        assertThat(fixture.outcome()).isEqualTo("0 hold-timeout");
        assertThat(log.with("hold-timeout: no instance of the app took it in time"))
                .hasSize(1);

        fixture.awake();
        RawConnection app = port.accept(inTime);
        clock.advance(Duration.ofDays(30));
        inTime.send("still here");
        app.expect("still here");
    }

    @Test
    void idleTimeoutAppliesOnceItIsSet() throws Exception {
        fixture.set("idle-timeout=10m").awake();
        RawConnection client = port.connect();
        RawConnection app = port.accept(client);
        clock.advance(Duration.ofMinutes(9));
        client.send("ping");
        app.expect("ping");
        clock.advance(Duration.ofMinutes(9));
        fixture.expectNoFurtherOutcome();

        clock.advance(Duration.ofMinutes(1));

        client.expectReset();
        app.expectReset();
        assertThat(log.with("stream-cut: it was silent for idle-timeout")).hasSize(1);
    }

    @Test
    void maxDurationEndsABusyConnection() throws Exception {
        fixture.set("max-duration=1h").awake();
        RawConnection client = port.connect();
        port.accept(client);

        clock.advance(Duration.ofHours(1));

        client.expectReset();
        assertThat(log.with("it has lasted for max-duration")).hasSize(1);
    }

    @Test
    void anInstanceThatRefusesCostsNoByte() throws Exception {
        fixture.instance.refuse();
        RawInstance other = fixture.newInstance();
        held(1).send("first");

        fixture.awake().awaitCounts(1, 0);
        fixture.ready(fixture.instance, other);

        other.accept().expect("first");
    }

    @Test
    void aHeldConnectionFollowsItsAppToANewRevision() throws Exception {
        RawConnection client = held(1);

        fixture.replace("next", fixture.instance);

        port.accept(client);
    }

    @Test
    void aStopEndsIdleConnectionsAfterTheRequestsAndSparesARunningQuery() throws Exception {
        fixture.awake();
        RawConnection idle = port.connect();
        port.accept(idle);
        RawConnection querying = port.connect();
        RawConnection queryAtApp = port.accept(querying);
        querying.send("select");
        queryAtApp.expect("select");
        RawConnection request = fixture.request("GET /", "Connection: close");
        RawConnection requestAtApp = fixture.instance.acceptRequest();

        fixture.listener.drainAlone(Duration.ofSeconds(3));
        var tcpDrained =
                CompletableFuture.runAsync(() -> fixture.listener.drainTcp(Duration.ofSeconds(3), Waits.LIMIT));
        RawConnection forTheRequest = port.connect();
        port.accept(forTheRequest).close();
        forTheRequest.close();
        assertThat(fixture.outcome()).isEqualTo("0 served");
        clock.advance(Duration.ofSeconds(10));
        fixture.expectNoFurtherOutcome();

        requestAtApp.send(RawConnection.OK);
        request.rest();
        assertThat(fixture.outcome()).isEqualTo("200 served");
        request.close();
        tcpDrained.join();
        fixture.letLoopsRun();
        clock.advance(Duration.ofSeconds(3));
        idle.expectReset();
        fixture.awaitCounts(0, 1);
        assertThatThrownBy(port::connect).isInstanceOf(ConnectException.class);
        queryAtApp.send("row");
        querying.expect("row");
        clock.advance(Duration.ofSeconds(3));
        querying.expectReset();
    }

    @Test
    void aPortThatSaysNothingFollowsTheAppsProtocol() throws Exception {
        TcpPort plain = new TcpPort(fixture, PortRoute.toMainPort(TcpPort.APP));
        fixture.awake();
        try (RawConnection http = plain.connect().request("GET /")) {
            fixture.instance.acceptRequest().send(RawConnection.OK);
            http.expect(RawConnection.OK);
        }

        fixture.set("protocol=tcp");

        RawConnection tcp = plain.connect();
        plain.accept(tcp);
        tcp.reset();
    }

    @Test
    void anAppThatSpeaksTcpGetsRequestsOnlyOnAPortThatSaysHttp() throws Exception {
        TcpPort http = new TcpPort(fixture, new PortRoute(TcpPort.APP, "", false, Optional.of(Protocol.HTTP1)));
        fixture.set("protocol=tcp").awake();

        assertThat(fixture.request("GET /").message().statusAndOutcome()).isEqualTo("404 no-route");
        try (RawConnection client = http.connect().request("GET /")) {
            fixture.instance.acceptRequest().send(RawConnection.OK);
            client.expect(RawConnection.OK);
        }
    }

    @Test
    void aPortWhoseAppIsMissingResets() throws Exception {
        PortRoute route = new PortRoute(new AppId("test", "gone"), "", false, Optional.of(Protocol.TCP));
        TcpPort orphan = new TcpPort(fixture, route);

        Runnable resume = fixture.stallLoop();
        try (RawConnection client = orphan.connect()) {
            resume.run();
            client.expectReset();
        }

        assertThat(fixture.outcome()).isEqualTo("0 no-route");
        assertThat(log.with("no-route: its port leads to no app")).hasSize(1);
    }
}
