package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Message;
import io.wakeline.e2e.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing is sent twice unless that is safe. */
@ExtendWith(LeakCheck.class)
class RetriesTest {
    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture().awake();

    /** Sends the request on a pooled connection, which the app closes as it arrives. */
    private RawConnection meetingAClose(String request) throws IOException {
        RawConnection client = fixture.request("GET /warm");
        RawConnection app = fixture.instance.accept();
        app.serve();
        client.expect(RawConnection.OK).send(request);
        app.message();
        app.close();
        return client;
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE"})
    void anIdempotentRequestWithNoBodyIsSentAgainUnchanged(String method) throws Exception {
        RawConnection client = meetingAClose(RawConnection.requestHead(method + " /again"));

        Message again = fixture.instance.accept().serve();
        assertThat(again.firstLine()).isEqualTo(method + " /again HTTP/1.1");
        assertThat(again.header("X-Forwarded-For")).isEqualTo("127.0.0.1");
        assertThat(client.head().statusAndOutcome()).isEqualTo("200");
        assertThat(List.of(fixture.outcome(), fixture.outcome())).containsOnly("200 served");
        fixture.expectNoFurtherOutcome();
    }

    @Test
    void itIsSentAgainOnlyOnce() throws Exception {
        RawConnection client = meetingAClose(RawConnection.requestHead("GET /"));
        fixture.instance.acceptRequest().reset();

        assertThat(client.message().statusAndOutcome()).isEqualTo("502 upstream-failed");
        fixture.instance.expectNoConnection();
    }

    @ParameterizedTest
    @CsvSource({"POST, 0", "PATCH, 0", "POST, 4", "PUT, 4", "GET, 4"})
    void anyOtherRequestThatWasSentFails(String method, int length) throws Exception {
        RawConnection client = meetingAClose(
                RawConnection.requestHead(method + " /", "Content-Length: " + length) + "x".repeat(length));

        assertThat(client.message().statusAndOutcome()).isEqualTo("502 upstream-failed");
        fixture.instance.expectNoConnection();
    }

    @Test
    void anAppsOwn503IsNeverRetried() throws Exception {
        RawConnection client = fixture.request("GET /");
        fixture.instance
                .acceptRequest()
                .respond("503 Busy", "Content-Length: 0")
                .close();

        assertThat(client.message().statusAndOutcome()).isEqualTo("503");
        fixture.instance.expectNoConnection();
    }

    @Test
    void aRequestIsNotRepeatedAfterAnInterimResponse() throws Exception {
        RawConnection client = fixture.request("GET /");
        fixture.instance.acceptRequest().respond("103 Early Hints").close();

        assertThat(client.head().status()).isEqualTo(103);
        assertThat(client.message().statusAndOutcome()).isEqualTo("502 upstream-failed");
        fixture.instance.expectNoConnection();
    }

    @Test
    void aPooledConnectionOnWhichTheAppSpeaksUnaskedIsNotUsedAgain() throws Exception {
        RawConnection client = fixture.request("GET /");
        RawConnection app = fixture.instance.accept();
        app.serve();
        client.expect(RawConnection.OK);
        app.respond("408 Request Timeout").expectEnd();

        client.request("POST /");
        fixture.instance.accept().serve();
        client.expect(RawConnection.OK);
    }

    @Test
    void requestsThatAreRefusedAConnectionKeepTheirOrderAndTheirBodies() throws Exception {
        fixture.set("max-concurrency=1").ready();
        fixture.instance.refuse();
        List<RawConnection> clients = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            clients.add(fixture.request("POST /", "Content-Length: 1").send(String.valueOf(i)));
            fixture.awaitCounts(i + 1, 0);
        }
        fixture.awake();
        clients.get(0).expectSilence(RawConnection.QUIET_MILLIS);
        fixture.awaitCounts(5, 0);

        fixture.instance.listenAgain();
        List<Message> seen = fixture.instance.serveWith(2);
        for (RawConnection client : clients) {
            assertThat(client.message().statusAndOutcome()).isEqualTo("200");
        }
        assertThat(seen).extracting(Message::body).containsExactly("0", "1", "2", "3", "4");
    }

    @Test
    void anInstanceThatRefusesLeavesTheRotationUntilAProbePasses() throws Exception {
        RawInstance other = fixture.newInstance();
        List<Message> atOther = other.serveWith(2);
        fixture.instance.refuse();
        RawConnection client = fixture.ready(fixture.instance, other).connect();

        int heldBack = 0;
        for (int i = 0; i < 20; i++) {
            Message answer =
                    client.request("POST /", "Content-Length: 1").send("x").message();
            assertThat(answer.statusAndOutcome()).isEqualTo("200");
            heldBack += answer.header("Server-Timing") == null ? 0 : 1;
        }
        assertThat(heldBack)
                .as("requests that tried the refusing instance first")
                .isEqualTo(1);
        assertThat(atOther).hasSize(20);

        fixture.instance.listenAgain();
        fixture.instance.acceptAny().expectEnd();
        List<Message> atFirst = fixture.instance.serveWith(2);
        Waits.await().pollInterval(Duration.ofMillis(2)).until(() -> {
            client.request("POST /").expect(RawConnection.OK);
            return !atFirst.isEmpty();
        });
    }

    @Test
    void aRequestThatNoInstanceAcceptsTimesOutAsHeld() throws Exception {
        fixture.set("timeout=200ms").instance.refuse();

        assertThat(fixture.request("POST /").message().statusAndOutcome()).isEqualTo("504 hold-timeout");
    }
}
