package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.wakeline.e2e.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@ExtendWith(LeakCheck.class)
class FailureLogTest {
    private static final String STATUS = "HTTP/1.1 200 OK\r\n";

    private final FakeClock clock = new FakeClock();
    private final String revision = UUID.randomUUID().toString();

    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture(clock);

    @AutoClose
    private final LogLines log = new LogLines();

    FailureLogTest() {
        fixture.replace(revision, fixture.instance);
    }

    private void fail(String answer) throws IOException {
        RawConnection client = fixture.request("POST /path?token=hidden");
        fixture.instance.acceptRequest().send(answer).close();
        assertThat(client.message().statusAndOutcome()).isEqualTo("502 upstream-failed");
    }

    static Stream<Arguments> causes() {
        return Stream.of(
                arguments("", "closed the connection without an answer"),
                arguments(STATUS + "Content-Le", "closed the connection before its answer was complete"),
                arguments("SSH-2.0-x\r\n", "status line"),
                arguments(STATUS + "Content-Length: 1\r\nContent-Length: 2\r\n\r\n", "Content-Length"),
                arguments(STATUS + "Transfer-Encoding: gzip\r\n\r\n", "transfer coding"),
                arguments(STATUS + "a: b\r\n".repeat(201), "200 fields"),
                arguments(STATUS + "Content-Length: " + "x".repeat(9000) + "\r\n\r\n", "Content-Length"),
                arguments("HTTP/1.1 101 Switching\r\n\r\n", "101"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("causes")
    void a502NamesItsRequestInstanceAndCause(String answer, String cause) throws Exception {
        fail(answer);

        assertThat(log.with(revision))
                .singleElement()
                .asString()
                .contains(
                        "502", "POST app.test/path", fixture.instance.address().toString(), cause)
                .doesNotContain("hidden")
                .hasSizeLessThan(500);
    }

    @Test
    void soDoesACutAnswer() throws Exception {
        RawConnection client = fixture.request("GET /");
        RawConnection app = fixture.instance.acceptRequest().respond("200 OK", "Content-Length: 9");
        Message head = client.head();
        app.reset();

        client.expectCut(head);
        assertThat(log.with(revision)).singleElement().asString().contains("cut", "reset");
    }

    @Test
    void soDoesAnH2cAppsReset() throws Exception {
        RawConnection client = fixture.set("protocol=h2c").request("GET /");
        new H2cInstance(fixture.instance, Map.of()).acceptConnection().next().close();

        assertThat(client.message().statusAndOutcome()).isEqualTo("502 upstream-failed");
        assertThat(log.with(revision)).singleElement().asString().contains("CANCEL");
    }

    @Test
    void soDoesAnAppThatIsNotH2cAfterAll() throws Exception {
        RawConnection client = fixture.set("protocol=h2c").request("GET /");
        fixture.instance.accept().respond("400 Bad Request");

        assertThat(client.message().statusAndOutcome()).isEqualTo("502 upstream-failed");
        assertThat(log.with(revision)).singleElement().asString().contains("HTTP/2");
    }

    @Test
    void aFloodIsCountedAndHidesNoOtherCause() throws Exception {
        for (int i = 0; i < 20; i++) {
            fail("");
        }
        fail("HTTP/1.1 101 Switching\r\n\r\n");
        assertThat(log.with(revision)).hasSize(2);

        clock.advance(Duration.ofSeconds(10));
        assertThat(log.with(revision)).hasSize(3).last().asString().contains("19 more", "without an answer");
        fail("");
        assertThat(log.with(revision)).hasSize(4);
    }

    @Test
    void anAppCannotFloodTheLogByVaryingItsFault() throws Exception {
        for (int i = 0; i < 20; i++) {
            fail(STATUS + "Content-Length: x" + i + "\r\n\r\n");
        }
        clock.advance(Duration.ofSeconds(10));

        List<String> lines = log.with(revision);
        assertThat(lines).hasSize(6).last().asString().contains("15 more");
    }
}
