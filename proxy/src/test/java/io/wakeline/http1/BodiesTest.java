package io.wakeline.http1;

import static io.wakeline.http1.RawConnection.chunk;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Message;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(LeakCheck.class)
class BodiesTest {
    private static final String CHUNKED = "Transfer-Encoding: chunked";

    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture();

    @ParameterizedTest
    @CsvSource({
        "HEAD, 200 OK, Content-Length: 100, 100",
        "HEAD, 200 OK, Transfer-Encoding: chunked,",
        "HEAD, 200 OK, X-Unknown: length,",
        "GET, 204 No Content, X-Unknown: length,",
        "GET, 204 No Content, Transfer-Encoding: chunked,",
        "GET, 304 Not Modified, Content-Length: 100, 100",
        "GET, 304 Not Modified, Transfer-Encoding: chunked,"
    })
    void aResponseWithNoBodyEndsAtItsHead(String method, String status, String field, String length) throws Exception {
        RawConnection client = fixture.awake().request(method + " /");
        RawConnection app =
                fixture.instance.acceptRequest().respond("103 Early Hints").respond(status, field);

        assertThat(client.head().status()).isEqualTo(103);
        assertThat(client.head().header("Content-Length")).isEqualTo(length);
        client.request("GET /next");
        app.serve();
        client.expect(RawConnection.OK);
    }

    @Test
    void aBodyThatAnAppWronglyAddsIsNotTheNextAnswer() throws Exception {
        RawConnection client = fixture.awake().request("HEAD /");
        fixture.instance
                .acceptRequest()
                .send("HTTP/1.1 200 OK\r\n\r\nHTTP/1.1 500 Stray\r\n\r\n")
                .expectEnd();
        client.head();

        client.request("GET /next");
        fixture.instance.accept().serve();
        client.expect(RawConnection.OK);
    }

    @Test
    void wakelinesOwnAnswerToHeadHasNoBody() throws Exception {
        RawConnection client = fixture.set("hosts=other.test").request("HEAD /").request("GET /");

        assertThat(client.head().statusAndOutcome()).isEqualTo("404 no-route");
        assertThat(client.message().firstLine()).isEqualTo("HTTP/1.1 404 Not Found");
    }

    @Test
    void trailersPassBothWaysAfterAHold() throws Exception {
        RawConnection client = fixture.request("POST /", CHUNKED, "Trailer: X-Sum")
                .send("2;name=\"a b\"\r\nup\r\n0\r\nX-Sum: 1\r\n\r\n");
        fixture.awaitCounts(1, 0);
        RawConnection app = fixture.awake().instance.accept();

        assertThat(app.head().header("Trailer")).isEqualTo("X-Sum");
        app.expect(chunk("up") + "0\r\nX-Sum: 1\r\n\r\n");
        app.respond("200 OK", CHUNKED).send(chunk("down") + "0\r\nX-Sum: 2\r\nX-Sum: 3\r\n\r\n");
        client.head();
        client.expect(chunk("down") + "0\r\nX-Sum: 2\r\nX-Sum: 3\r\n\r\n");
    }

    @Test
    void anEventStreamsHeadAndEachEventArriveBeforeTheNextIsSent() throws Exception {
        RawConnection client = fixture.awake().request("GET /events");
        RawConnection app =
                fixture.instance.acceptRequest().respond("200 OK", "Content-Type: text/event-stream", CHUNKED);

        assertThat(client.head().header("Content-Type")).isEqualTo("text/event-stream");
        for (int i = 0; i < 5; i++) {
            app.send(chunk("data: " + i + "\n\n"));
            client.expect(chunk("data: " + i + "\n\n"));
        }
        fixture.awaitCounts(0, 1);
        client.close();
        app.expectEnd();
        assertThat(fixture.outcome()).isEqualTo("200 client-left");
    }

    @Test
    void bothBodiesCanFlowAtOnce() throws Exception {
        RawConnection client = fixture.awake().request("POST /", CHUNKED);
        RawConnection app = fixture.instance.acceptRequest().respond("200 OK", CHUNKED);
        client.head();

        for (String piece : List.of(chunk("one"), chunk("two"), "0\r\n\r\n")) {
            client.send(piece);
            app.expect(piece).send(piece);
            client.expect(piece);
        }
        assertThat(fixture.outcome()).isEqualTo("200 served");
    }

    @Test
    void aResponseThatEndsWithItsConnectionIsChunkedForTheClient() throws Exception {
        RawConnection client = fixture.awake().request("GET /");
        fixture.instance
                .acceptRequest()
                .send("HTTP/1.0 200 OK\r\n\r\nall of it")
                .close();

        client.expect("HTTP/1.1 200 OK\r\n" + CHUNKED + "\r\n\r\n" + chunk("all of it") + "0\r\n\r\n");
        client.request("GET /next");
        fixture.instance.accept().serve();
        client.expect(RawConnection.OK);
    }

    @Test
    void anAppThatDoesNotReadSlowsTheUpload() throws Exception {
        RawConnection client = fixture.awake().request("POST /", "Content-Length: 5000000000");

        new BulkSender(client, BulkSender.BLOCK).stallsUntilReadBy(fixture.instance.acceptRequest());
    }

    @Test
    void aHeldUploadIsSlowedAndLosesNothing() throws Exception {
        BulkSender sender = new BulkSender(fixture.request("POST /", "Content-Length: 5000000000"), BulkSender.BLOCK);
        sender.awaitStall();

        sender.stallsUntilReadBy(fixture.awake().instance.acceptRequest());
    }

    @Test
    void aClientThatDoesNotReadSlowsTheDownload() throws Exception {
        RawConnection client = fixture.awake().request("GET /");
        RawConnection app = fixture.instance.acceptRequest().respond("200 OK", "Content-Length: 5000000000");
        client.head();

        new BulkSender(app, BulkSender.BLOCK).stallsUntilReadBy(client);
    }

    @ParameterizedTest
    @CsvSource({
        "HTTP/1.1, Content-Length: 100, false",
        "HTTP/1.1, Transfer-Encoding: chunked, false",
        "HTTP/1.1, X-Ends-With: close, true",
        "HTTP/1.0, Transfer-Encoding: chunked, false",
        "HTTP/1.0, X-Ends-With: close, true"
    })
    void aResponseThatIsCutNeverLooksComplete(String version, String framing, boolean reset) throws Exception {
        RawConnection client = fixture.awake().connect().send("GET / " + version + "\r\nHost: a\r\n\r\n");
        RawConnection app =
                fixture.instance.acceptRequest().respond("200 OK", framing).send(chunk("half"));
        Message head = client.head();

        if (reset) {
            app.reset();
        } else {
            app.close();
        }
        client.expectCut(head);
        assertThat(fixture.outcome()).isEqualTo("200 stream-cut");
        fixture.instance.expectNoConnection();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Content-Length: 100", CHUNKED})
    void anUploadThatIsCutNeverLooksComplete(String framing) throws Exception {
        RawConnection client = fixture.awake().request("POST /", framing).send(chunk("half"));
        RawConnection app = fixture.instance.accept();
        Message head = app.head();

        client.halfClose();
        app.expectCut(head);
        assertThat(fixture.outcome()).isEqualTo("0 client-left");
    }
}
