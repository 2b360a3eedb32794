package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.wakeline.e2e.Message;
import io.wakeline.e2e.Waits;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@ExtendWith(LeakCheck.class)
class BadInputTest {
    private static final String POST = "POST / HTTP/1.1\r\nHost: a\r\n";
    private static final String CHUNKED = "Transfer-Encoding: chunked\r\n";
    private static final String INNER = RawConnection.requestHead("GET /inner");
    private static final String STATUS = "HTTP/1.1 200 OK\r\n";

    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture().awake();

    /** An app's answer may have these, as {@link LooseHttpAppsTest} shows. */
    static Stream<String> looseFields() {
        return Stream.of(
                "Content-Length: 5\r\nContent-Length: 5\r\n",
                "Content-Length: 5, 5\r\n",
                "Content-Length: 5\r\n" + CHUNKED,
                CHUNKED + "Content-Length: 5\r\n",
                "X: a\nContent-Length: 5\r\n",
                "X: a\rContent-Length: 5\r\n",
                "X: a\0b\r\n");
    }

    static Stream<String> badFields() {
        return Stream.of(
                "Content-Length: 5\r\nContent-Length: 6\r\n",
                "Content-Length: +5\r\n",
                "Content-Length: -0\r\n",
                "Content-Length: -1\r\n",
                "Content-Length: 0x5\r\n",
                "Content-Length: 5 5\r\n",
                "Content-Length: \u000b5\r\n",
                "Content-Length:\r\n",
                "Content-Length: 99999999999999999999\r\n",
                CHUNKED + CHUNKED,
                CHUNKED + "Transfer-Encoding: identity\r\n",
                "Content-Length x: 5\r\n",
                "Transfer-Encoding: \u000bchunked\r\n",
                "Transfer-Encoding: chunked, gzip\r\n",
                "X Y: a\r\n",
                "\u00e9: a\r\n",
                ": a\r\n",
                "no colon\r\n");
    }

    static Stream<String> badHeads() {
        return Stream.concat(
                Stream.concat(badFields(), looseFields()).map(fields -> POST + fields),
                Stream.of(
                        "POST / HTTP/1.0\r\n" + CHUNKED,
                        "POST / HTTP/1.0\r\nContent-Length: 5\r\nContent-Length: 6\r\n",
                        "POST / HTTP/1.1\r\n " + CHUNKED + "Host: a\r\n",
                        POST + "Content-Length : 5\r\n",
                        POST + "Transfer-Encoding\t: chunked\r\n",
                        POST + "Host: a\r\n",
                        "GET / HTTP/1.1\r\n",
                        "GET / HTTP/1.1\r\nHost: a, b\r\n",
                        "GET / HTTP/1.1\r\nHost: a/b\r\n",
                        "GET http://user@a/ HTTP/1.1\r\nHost: a\r\n",
                        "GET ftp://a/ HTTP/1.1\r\nHost: a\r\n",
                        "GET a HTTP/1.1\r\nHost: a\r\n",
                        "GET * HTTP/1.1\r\nHost: a\r\n",
                        "GET /a b HTTP/1.1\r\nHost: a\r\n",
                        "GET /a\0 HTTP/1.1\r\nHost: a\r\n",
                        "GET /a\rb HTTP/1.1\r\nHost: a\r\n",
                        "G(T / HTTP/1.1\r\nHost: a\r\n",
                        "GET / HTTP/3.0\r\nHost: a\r\n",
                        "GET / http/1.1\r\nHost: a\r\n",
                        "GET /\r\n"));
    }

    @ParameterizedTest
    @MethodSource("badHeads")
    void nothingOfAMalformedOrAmbiguousHeadPasses(String head) throws Exception {
        expectRefusal(head + "\r\n0\r\n\r\n" + INNER, 400, "");
    }

    static Stream<Arguments> pastALimit() {
        return Stream.of(
                arguments(414, "16 KiB", "GET /" + "t".repeat(16 * 1024 - 13) + " HTTP/1.1\r\nHost: a\r\n\r\n"),
                arguments(414, "16 KiB", "GET /" + "t".repeat(20_000)),
                arguments(431, "64 KiB", POST + "X: " + "v".repeat(64 * 1024)),
                arguments(431, "64 KiB", POST + ("X: " + "v".repeat(1024) + "\r\n").repeat(64) + "\r\n"),
                arguments(431, "200 fields", POST + "a: b\r\n".repeat(200) + "\r\n"),
                arguments(501, "chunked", POST + "Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n"),
                arguments(501, "CONNECT", "CONNECT app.test:443 HTTP/1.1\r\nHost: app.test\r\n\r\n"));
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("pastALimit")
    void aRefusalNamesTheLimit(int status, String named, String request) throws Exception {
        expectRefusal(request, status, named);
    }

    private void expectRefusal(String request, int status, String named) throws Exception {
        RawConnection client = fixture.connect().send(request);
        Waits.await()
                .pollInterval(Duration.ofMillis(1))
                .until(() -> client.hasInput() || fixture.counts().arrivals() > 0);
        assertThat(fixture.counts().arrivals()).isZero();

        Message answer = client.message();
        assertThat(answer.statusAndOutcome()).isEqualTo(status + " bad-request");
        assertThat(answer.body()).contains(named);
        client.expectEnd();
        assertThat(fixture.outcome()).isEqualTo(status + " bad-request");
        fixture.expectNoFurtherOutcome();
    }

    static Stream<String> badChunks() {
        return Stream.of(
                "zz\r\n",
                "\r\n",
                "-1\r\n",
                "+1\r\nx\r\n",
                "0x1\r\nx\r\n",
                "1 1\r\nx\r\n",
                "100000001\r\nx\r\n",
                "10000000000000001\r\nx\r\n",
                "1\nx\r\n",
                "1;a\nb\r\nx\r\n",
                "1;a=\"\r\nx\r\n",
                "1\r\nxx\r\n",
                "1\r\nx\n",
                "1;" + "e".repeat(20_000) + "\r\nx\r\n",
                "0\r\nGET /inner HTTP/1.1\r\n",
                "0\r\n" + "a: b\r\n".repeat(201) + "\r\n");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("badChunks")
    void aMalformedChunkEndsTheRequestShortAndNothingAfterItPasses(String chunk) throws Exception {
        RawConnection client = fixture.connect().send(POST + CHUNKED + "\r\n" + RawConnection.chunk("good"));
        RawConnection app = fixture.instance.accept();
        Message head = app.head();

        client.send(chunk + "0\r\n\r\n" + INNER);
        app.expectCut(head);
        assertThat(client.message().statusAndOutcome()).isEqualTo("400 bad-request");
        client.expectEnd();
        assertThat(fixture.counts().arrivals()).isEqualTo(1);
    }

    @Test
    void aBadRequestInAPipelineIsRefusedInItsTurn() throws Exception {
        RawConnection client = fixture.connect().send(RawConnection.requestHead("GET /good") + "?\r\n\r\n" + INNER);
        fixture.instance.accept().serve();

        assertThat(client.expect(RawConnection.OK).message().statusAndOutcome()).isEqualTo("400 bad-request");
        client.expectEnd();
    }

    @Test
    void trailersCannotBringFramingOfTheirOwn() throws Exception {
        fixture.connect().send(POST + CHUNKED + "\r\n0\r\nContent-Length: 5\r\n" + CHUNKED + "X: y\r\n\r\n");

        fixture.instance.acceptRequest().expect("0\r\nX: y\r\n\r\n");
    }

    static Stream<String> badAnswers() {
        return Stream.concat(
                badFields().map(fields -> STATUS + fields + "\r\n0\r\n\r\n"),
                Stream.of(
                        "hello\r\n\r\n",
                        "HTTP/1.1 20 Short\r\n\r\n",
                        "HTTP/1.1 2000 Long\r\n\r\n",
                        "HTTP/1.1 099 Low\r\n\r\n",
                        "HTTP/1.1 abc\r\n\r\n",
                        "HTTP/2.0 200 OK\r\n\r\n",
                        "HTTP/1.0 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nok",
                        "HTTP/1.1 200 " + "r".repeat(20_000) + "\r\n\r\n",
                        STATUS + "Transfer-Encoding: gzip\r\n\r\n",
                        STATUS + "X: " + "v".repeat(64 * 1024) + "\r\n\r\n",
                        STATUS + "a: b\r\n".repeat(201) + "\r\n"));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("badAnswers")
    void aMalformedAnswerGives502AndIsNotRetried(String answer) throws Exception {
        RawConnection client = fixture.request("GET /");
        fixture.instance.acceptRequest().send(answer);

        assertThat(client.head().statusAndOutcome()).as("%.80s", answer).isEqualTo("502 upstream-failed");
        fixture.instance.expectNoConnection();
    }

    /** RFC 9112, 5.1. */
    @Test
    void aBlankBeforeAColonIsRemovedFromAnAnswer() throws Exception {
        RawConnection client = fixture.request("GET /");
        fixture.instance.acceptRequest().send(STATUS + "Content-Length \t: 2\r\n\r\nok");

        client.expect(RawConnection.OK);
    }

    @Test
    void halfAHeadGives502AndTheClientsConnectionGoesOn() throws Exception {
        RawConnection client = fixture.request("GET /");
        fixture.instance.acceptRequest().send(STATUS + "Content-Le").close();
        assertThat(client.message().statusAndOutcome()).isEqualTo("502 upstream-failed");

        client.request("GET /next");
        fixture.instance.accept().serve();
        client.expect(RawConnection.OK);
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("badChunks")
    void aMalformedChunkFromTheAppCutsTheResponse(String chunk) throws Exception {
        RawConnection client = fixture.request("GET /");
        RawConnection app = fixture.instance.acceptRequest().send(STATUS + CHUNKED + "\r\n");
        Message head = client.head();

        app.send(chunk + "0\r\n\r\n");
        client.expectCut(head);
        assertThat(fixture.outcome()).isEqualTo("200 stream-cut");
    }
}
