package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.wakeline.e2e.Http2RawConnection;
import io.wakeline.e2e.Http2Stream;
import io.wakeline.e2e.Message;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Apps that speak HTTP/1 loosely, and understand only its most usual form. */
@ExtendWith(LeakCheck.class)
class LooseHttpAppsTest {
    private static final String STATUS = "HTTP/1.1 200 OK\r\n";
    private static final String LENGTH = "Content-Length: 2\r\n";
    private static final String ONE_LENGTH = STATUS + "content-length: 2\r\n\r\nok";
    private static final String CHUNKS = "Transfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n";

    private final FakeClock clock = new FakeClock();

    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture(clock).awake();

    static Stream<Arguments> looseAnswers() {
        return Stream.of(
                arguments("HTTP/1.1 200 OK\nContent-Length: 2\n\nok", RawConnection.OK),
                arguments(STATUS + "Content-Length: 2\n\nok", RawConnection.OK),
                arguments("\r\nHTTP/1.1  200\tOK\r\n" + LENGTH + "\r\nok", RawConnection.OK),
                arguments("HTTP/1.2 200 OK\r\n" + LENGTH + "\r\nok", RawConnection.OK),
                arguments(STATUS + LENGTH + LENGTH + "\r\nok", ONE_LENGTH),
                arguments("HTTP/1.0 200 OK\r\nContent-Length: 2, 2\r\n\r\nok", ONE_LENGTH),
                arguments(STATUS + " Content-Length: 9\r\n\tmore\r\n" + LENGTH + "\r\nok", RawConnection.OK),
                arguments(
                        STATUS + "X: a\rb\0c\u001bd\r\n" + LENGTH + "\r\nok",
                        STATUS + "X: a b c d\r\n" + LENGTH + "\r\nok"),
                arguments(
                        "HTTP/1.1 200 a\rSet-Cookie: b\r\n" + LENGTH + "\r\nok",
                        "HTTP/1.1 200 a Set-Cookie: b\r\n" + LENGTH + "\r\nok"));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("looseAnswers")
    void aLooseAnswerReachesTheClientInStrictForm(String sent, String seen) throws Exception {
        RawConnection client = fixture.request("GET /");
        fixture.instance.acceptRequest().send(sent);

        client.expect(seen);
    }

    static Stream<Arguments> doubtfulFraming() {
        return Stream.of(
                arguments(STATUS + "Content-Length: 1\r\n" + CHUNKS, STATUS + CHUNKS),
                arguments("HTTP/1.0 200 OK\r\nConnection: keep-alive\r\n" + LENGTH + CHUNKS, STATUS + CHUNKS),
                arguments(STATUS + "Transfer-Encoding: identity\r\n" + LENGTH + "\r\nok", RawConnection.OK));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("doubtfulFraming")
    void anAnswerWithDoubtfulFramingPassesAndEndsItsConnection(String sent, String seen) throws Exception {
        RawConnection client = fixture.request("GET /");
        fixture.instance.acceptRequest().send(sent);
        client.expect(seen).request("GET /next");

        assertThat(fixture.instance.accept().serve().firstLine()).startsWith("GET /next");
    }

    @Test
    void aPostIsNotLostToAnAppThatClosesAfterEachAnswerWithoutSayingSo() throws Exception {
        RawConnection client = fixture.connect()
                .send(RawConnection.requestHead("GET /") + RawConnection.requestHead("POST /next", "Content-Length: 1")
                        + "x");
        RawConnection app = fixture.instance.acceptRequest().send(RawConnection.OK);
        client.expect(RawConnection.OK);
        app.close();

        assertThat(fixture.instance.accept().serve().body()).isEqualTo("x");
        client.expect(RawConnection.OK);
    }

    @Test
    void anHttp2CallLooksLikeAnyOtherAtTheApp() throws Exception {
        try (Http2RawConnection client = Http2RawConnection.connect(fixture.port())) {
            client.stream("app.test").sendHeadOnly("POST /", "user-agent: test", "x-api-key: aB");

            assertThat(fixture.instance.accept().serve().fields())
                    .startsWith("Host: app.test", "User-Agent: test", "X-Api-Key: aB")
                    .containsOnlyOnce("Host: app.test", "Content-Length: 0");
        }
    }

    @Test
    void aShortHttp2BodyOfUnstatedLengthIsGivenOne() throws Exception {
        try (Http2RawConnection client = Http2RawConnection.connect(fixture.port())) {
            Http2Stream post = client.stream("app.test").begin("POST /").send("one ");
            client.ping();
            post.send("two").end();
            RawConnection app = fixture.instance.accept();
            Message seen = app.serve();
            assertThat(seen.fields()).contains("Content-Length: 7").doesNotContain("Transfer-Encoding: chunked");
            assertThat(seen.body()).isEqualTo("one two");
            assertThat(post.expected()).isEqualTo("200");

            client.stream("app.test").begin("GET /").end();
            assertThat(app.serve().fields()).noneMatch(field -> field.matches("(Content|Transfer)-.*"));
        }
    }

    @Test
    void anHttp2BodyThatTakesItsTimeIsStreamed() throws Exception {
        try (Http2RawConnection client = Http2RawConnection.connect(fixture.port())) {
            client.stream("app.test").begin("POST /").send("one");
            client.ping();
            clock.advance(Duration.ofMillis(100));

            fixture.instance.acceptRequest().expect(RawConnection.chunk("one"));
        }
    }
}
