package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Http2Stream;
import io.wakeline.e2e.Waits;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An answer reaches only the client that asked, even from an app that sends more than it announces. */
@ExtendWith(LeakCheck.class)
class UnexpectedBytesTest {
    private static final String UNEXPECTED = "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nsecret";

    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture().awake();

    @AutoClose
    private final LogLines log = new LogLines();

    private RawConnection pooled() throws IOException {
        RawConnection client = fixture.request("GET /");
        RawConnection app = fixture.instance.acceptRequest().send(RawConnection.OK);
        client.expect(RawConnection.OK);
        return app;
    }

    private void expectAConnectionForEachRequest() throws IOException {
        for (int i = 0; i < 2; i++) {
            RawConnection client = fixture.request("GET /");
            RawConnection app = fixture.instance.accept();
            assertThat(app.serve().header("Connection")).isEqualTo("close");
            client.expect(RawConnection.OK);
            app.expectEnd();
        }
    }

    @Test
    void aLateSecondAnswerEndsSharingAndIsReportedWhileItsInstanceLives() throws Exception {
        pooled().send(UNEXPECTED).expectEnd();

        expectAConnectionForEachRequest();
        assertThat(log.with(fixture.instance.address().toString()))
                .singleElement()
                .asString()
                .contains("reuse-connections")
                .doesNotContain("secret");
        assertThat(fixture.interceptor.problems()).singleElement().asString().contains("test/app", "reuse-connections");
        fixture.ready(fixture.newInstance());
        assertThat(fixture.interceptor.problems()).isEmpty();
    }

    @Test
    void theReportEndsWithAnInstanceThatIsRemovedInMidRequest() throws Exception {
        pooled().send(UNEXPECTED).expectEnd();
        RawConnection client = fixture.request("GET /");
        RawConnection app = fixture.instance.acceptRequest();
        assertThat(fixture.interceptor.problems()).hasSize(1);

        fixture.ready(fixture.newInstance());
        app.send(RawConnection.OK);
        client.expect(RawConnection.OK);
        fixture.awaitCounts(0, 0);

        assertThat(fixture.interceptor.problems()).isEmpty();
    }

    @Test
    void anInstanceIsNotForgivenForBeingUnreadyAWhile() throws Exception {
        pooled().send(UNEXPECTED).expectEnd();
        fixture.unready().awake();

        expectAConnectionForEachRequest();
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET /|" + RawConnection.OK + "more", "HEAD /|" + RawConnection.OK})
    void soDoBytesThatComeWithTheAnswer(String call) throws Exception {
        fixture.request(call.split("\\|", 2)[0]);
        fixture.instance.acceptRequest().send(call.split("\\|", 2)[1]).expectEnd();

        expectAConnectionForEachRequest();
    }

    @Test
    void soDoBytesThatComeInPlaceOfTheNextAnswer() throws Exception {
        RawConnection app = pooled();
        RawConnection client = fixture.request("GET /");
        app.head();
        app.send("the rest of a secret\r\n");

        assertThat(client.message().statusAndOutcome()).isEqualTo("502 upstream-failed");
        expectAConnectionForEachRequest();
        assertThat(log.with("secret")).isEmpty();
    }

    @Test
    void anAnswerStillAwaitedOnAUsedConnectionIsNotBelieved() throws Exception {
        RawConnection used = pooled();
        RawConnection client = fixture.request("GET /mine");
        used.head();
        pooled().send(UNEXPECTED).expectEnd();

        used.send(UNEXPECTED);
        assertThat(fixture.instance.accept().serve().firstLine()).startsWith("GET /mine");
        assertThat(client.message().body()).isEqualTo("ok");
    }

    @ParameterizedTest
    @ValueSource(strings = {UNEXPECTED, "HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n"})
    @EnabledOnOs(OS.LINUX)
    void oneThatABusyProxyHadNotYetReadIsNotTakenForTheNextAnswer(String unasked) throws Exception {
        RawConnection client = fixture.set("hosts=app.test").connect();
        RawConnection app = pooled();
        // The kernel reports the socket that was last ready first.
        assertThat(client.request("GET http://unknown.test/").message().status())
                .isEqualTo(404);
        Runnable goOn = fixture.stallLoop();
        client.request("GET /mine");
        app.send(unasked);
        goOn.run();

        RawConnection.inBackground(() -> fixture.instance.accept().serve());
        assertThat(client.message().body()).isEqualTo("ok");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\r\n", "HTTP/1.1 408 Request Timeout\r\n\r\n"})
    void anEmptyLineOrAnIdleTimeoutCostsOnlyThatConnection(String bytes) throws Exception {
        pooled().send(bytes).expectEnd();

        RawConnection app = pooled();
        fixture.request("GET /");
        assertThat(app.serve().header("Connection")).isNull();
        assertThat(fixture.interceptor.problems()).isEmpty();
    }

    @Test
    void withReuseOffEvenWhatWasPooledIsPassedBy() throws Exception {
        pooled();
        fixture.set("reuse-connections=false");

        expectAConnectionForEachRequest();
    }

    @Test
    void withReuseOffEachCallToAnH2cAppHasItsOwnConnection() throws Exception {
        H2cInstance instance =
                new H2cInstance(fixture.set("protocol=h2c", "reuse-connections=false").instance, Map.of());
        RawConnection client = fixture.request("GET /first");
        Http2Stream first = instance.acceptConnection().next();
        fixture.request("GET /second");
        assertThat(instance.acceptConnection().next().connection()).isNotSameAs(first.connection());

        first.sendHeadOnly("200", "content-length: 0");
        assertThat(client.message().statusAndOutcome()).isEqualTo("200");
        Waits.await().until(first.connection()::ended);
    }
}
