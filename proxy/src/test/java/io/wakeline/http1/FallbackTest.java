package io.wakeline.http1;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.PortRoute;
import io.wakeline.e2e.Message;
import io.wakeline.e2e.Waits;
import io.wakeline.problem.Problem;
import io.wakeline.settings.value.Protocol;
import java.net.InetAddress;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(LeakCheck.class)
class FallbackTest {
    private final FakeClock clock = new FakeClock();

    @AutoClose
    private final ProxyFixture proxy = new ProxyFixture(clock);

    private TestRevision app;

    @BeforeEach
    void declareTheApp() throws Exception {
        app = new TestRevision(
                proxy,
                "app",
                "hosts=*",
                "hold-timeout=10s",
                "fallback=sorry",
                "sticky-cookie=rev",
                "sticky-instance=pod",
                "ignore-paths=/health");
    }

    @Test
    void aRequestThatWaitedTooLongWakesTheFallbackAndKeepsItsBody() throws Exception {
        TestRevision sorry = new TestRevision(proxy, "sorry", "sticky-cookie=rev", "sticky-instance=pod");
        RawConnection client = proxy.request("POST /", "Content-Length: 10").send("first");
        app.starting().awaitCounts(1, 0);

        clock.advance(ofSeconds(10));
        sorry.awaitWake();
        client.send("-rest");
        sorry.ready(proxy.instance);

        assertThat(proxy.instance.accept().serve().body()).isEqualTo("first-rest");
        Message answer = client.message();
        assertThat(answer.header("Set-Cookie")).isNull();
        assertThat(answer.header("Server-Timing")).isEqualTo("wakeline-hold;dur=10000");
        assertThat(proxy.outcome()).isEqualTo("200 served");
        proxy.expectNoFurtherOutcome();
        app.awaitCounts(0, 0);
    }

    @Test
    void aFailingAppsRequestsGoThereAtOnceHeldOrNot() throws Exception {
        new TestRevision(proxy, "sorry").ready(NamedInstances.start(proxy, "sorry"));
        RawConnection held = proxy.request("GET /");
        app.awaitCounts(1, 0);

        app.failing();

        assertThat(held.message().body()).isEqualTo("sorry");
        assertThat(held.request("POST /", "Content-Length: 2")
                        .send("hi")
                        .message()
                        .body())
                .isEqualTo("sorry");
    }

    @Test
    void theFallbacksDeadlinesCountFromTheMoveAndItsOwnFallbackIsNotUsed() throws Exception {
        new TestRevision(proxy, "third").ready(proxy.instance);
        TestRevision sorry = new TestRevision(proxy, "sorry", "hold-timeout=5s", "fallback=third");
        RawConnection client = hold();

        clock.advance(ofSeconds(10));
        sorry.awaitCounts(1, 0);
        clock.advance(ofSeconds(5).minusNanos(1));
        proxy.expectNoFurtherOutcome();
        clock.advance(ofSeconds(1));

        assertThat(client.message().statusAndOutcome()).isEqualTo("504 hold-timeout");
        proxy.instance.expectNoConnection();
    }

    @Test
    void timeHeldForTheFirstAppDoesNotLengthenTheFallbacksTimeout() throws Exception {
        new TestRevision(proxy, "sorry", "hold-timeout=1m", "timeout=5s").ready(proxy.instance);
        RawConnection client = hold();
        clock.advance(ofSeconds(10));
        proxy.instance.acceptRequest();

        clock.advance(ofSeconds(5).minusNanos(1));
        proxy.expectNoFurtherOutcome();
        clock.advance(ofSeconds(1));

        assertThat(client.message().statusAndOutcome()).isEqualTo("504 timeout");
    }

    @Test
    void twoAppsThatNameEachOtherMakeNoLoop() throws Exception {
        new TestRevision(proxy, "sorry", "fallback=app").failing();
        app.failing();

        assertThat(proxy.request("GET /").message().statusAndOutcome()).isEqualTo("503 revision-failing");
    }

    @Test
    void aRequestThatWasSentIsNotPassedOn() throws Exception {
        RawInstance unused = proxy.newInstance();
        new TestRevision(proxy, "sorry").ready(unused);
        app.ready(proxy.instance);
        RawConnection client = proxy.request("GET /");
        proxy.instance.acceptRequest();

        clock.advance(ofMinutes(5));

        assertThat(client.message().statusAndOutcome()).isEqualTo("504 timeout");
        unused.expectNoConnection();
    }

    @Test
    void theFirstAppsWakeGoesOn() throws Exception {
        TestRevision db = new TestRevision(proxy, "db");
        app = new TestRevision(proxy, "app", "hosts=*", "hold-timeout=10s", "fallback=sorry", "needs=db");
        new TestRevision(proxy, "sorry").ready(NamedInstances.start(proxy, "sorry"));
        RawConnection client = proxy.request("GET /");
        db.awaitWake();
        clock.advance(ofSeconds(10));
        assertThat(client.message().body()).isEqualTo("sorry");
        clock.advance(ofSeconds(60));
        assertThat(proxy.woken).doesNotContain(app.id);

        db.ready(proxy.instance);

        app.awaitWake();
        app.starting();
        clock.advance(ofSeconds(1));
        app.awaitCounts(0, 0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            gone | fallback: there is no app 'gone' here that Wakeline serves, so no request is passed on
            app  | fallback: 'app' is the app itself, so no request is passed on
            """)
    void aFallbackThatIsNoOtherAppIsAProblem(String name, String problem) throws Exception {
        app = new TestRevision(proxy, "app", "hosts=*", "hold-timeout=10s", "fallback=" + name);
        RawConnection client = hold();

        clock.advance(ofSeconds(10));

        assertThat(client.message().statusAndOutcome()).isEqualTo("504 hold-timeout");
        assertThat(proxy.interceptor.problems()).map(Problem::message).containsExactly(problem);
    }

    @Test
    void aRequestWhoseFallbackIsRemovedEndsAsItWouldHave() throws Exception {
        TestRevision sorry = new TestRevision(proxy, "sorry");
        app.failing();
        RawConnection client = proxy.request("GET /");
        sorry.awaitCounts(1, 0);

        sorry.remove();

        assertThat(client.message().statusAndOutcome()).isEqualTo("503 revision-failing");
    }

    @Test
    void aMembersCallIsNotPassedOnAndWakesNothing() throws Exception {
        new TestRevision(proxy, "sorry").ready(proxy.instance);
        app.asMember(InetAddress.getLoopbackAddress()).ready();
        RawConnection client = proxy.request("GET /");
        Waits.await().until(() -> proxy.interceptor.holds(app.id));

        clock.advance(ofSeconds(10));

        assertThat(client.message().statusAndOutcome()).isEqualTo("504 hold-timeout");
        assertThat(proxy.woken).isEmpty();
    }

    @Test
    void aRequestDoesNotGoToATcpApp() throws Exception {
        new TestRevision(proxy, "sorry", "protocol=tcp").ready(proxy.instance);
        app.failing();

        assertThat(proxy.request("GET /").message().statusAndOutcome()).isEqualTo("503 revision-failing");
    }

    @Test
    void anUptimeCheckStillSeesTheFailure() throws Exception {
        new TestRevision(proxy, "sorry");
        app.failing();

        assertThat(proxy.request("GET /health").message().statusAndOutcome()).isEqualTo("503 revision-failing");
        assertThat(proxy.woken).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"TCP, true", "TCP, false", "HTTP1, true"})
    void aConnectionToASidePortGoesToTheFallbacksMainPort(Protocol protocol, boolean failing) throws Exception {
        new TestRevision(proxy, "sorry").ready(NamedInstances.start(proxy, "sorry"));
        TcpPort port = new TcpPort(proxy, new PortRoute(TcpPort.APP, "side", false, Optional.of(protocol)));
        try (RawConnection client = port.connect().request("GET /")) {
            app.starting().awaitCounts(1, 0);

            if (failing) {
                app.failing();
            } else {
                clock.advance(ofSeconds(10));
            }

            assertThat(client.message().body()).isEqualTo("sorry");
        }
        assertThat(proxy.outcome()).endsWith(" served");
        proxy.expectNoFurtherOutcome();
        app.awaitCounts(0, 0);
    }

    private RawConnection hold() throws Exception {
        RawConnection client = proxy.request("GET /");
        app.starting().awaitCounts(1, 0);
        return client;
    }
}
