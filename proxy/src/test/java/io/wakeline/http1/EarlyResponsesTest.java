package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Message;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What an app may say before it has the whole request. */
@ExtendWith(LeakCheck.class)
class EarlyResponsesTest {
    private static final String EXPECT = "Expect: 100-continue";
    private static final String CONTINUE = "HTTP/1.1 100 Continue\r\n\r\n";

    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture();

    @Test
    void aClientThatWaitsForASleepingAppHearsOneContinueAndThenTheAnswer() throws Exception {
        RawConnection client = fixture.request("PUT /", EXPECT, "Content-Length: 4");
        fixture.awaitCounts(1, 0);
        client.expectSilence(RawConnection.QUIET_MILLIS);
        RawConnection app = fixture.awake().instance.accept();

        assertThat(app.head().fields()).contains(EXPECT);
        app.send(CONTINUE);
        client.expect(CONTINUE).send("body");
        app.expect("body").send(RawConnection.OK);
        assertThat(client.message().status()).isEqualTo(200);
    }

    @Test
    void anAppThatNeverSaysContinueStillGetsTheBodyAndALateOneIsNotRepeated() throws Exception {
        RawConnection client = fixture.awake().request("PUT /", EXPECT, "Content-Length: 4");
        RawConnection app = fixture.instance.acceptRequest();

        client.expect(CONTINUE).send("body");
        app.expect("body").send(CONTINUE + RawConnection.OK);
        client.expect(RawConnection.OK);
    }

    @Test
    void aRefusedExpectationEndsTheConnectionBecauseTheBodyMayNeverCome() throws Exception {
        RawConnection client = fixture.awake().request("PUT /", EXPECT, "Content-Length: 4");
        RawConnection app = fixture.instance.acceptRequest().respond("401 Unauthorized", "Content-Length: 0");

        assertThat(client.message().header("Connection")).isEqualTo("close");
        client.expectEnd();
        app.expectEnd();
        assertThat(fixture.outcome()).isEqualTo("401 served");
    }

    @Test
    void otherInterimResponsesPassAtOnceAndInOrder() throws Exception {
        RawConnection client = fixture.awake().request("GET /");
        RawConnection app = fixture.instance.acceptRequest();

        for (String interim :
                List.of("102 Processing", "103 Early Hints\r\nLink: </a.css>", "103 Early Hints", "199 New")) {
            app.respond(interim);
            client.expect("HTTP/1.1 " + interim + "\r\n\r\n");
        }
        app.send(RawConnection.OK);
        client.expect(RawConnection.OK);
    }

    @Test
    void anHttp10ClientHearsNoInterimResponse() throws Exception {
        RawConnection client = fixture.awake().connect().send("GET / HTTP/1.0\r\n\r\n");
        fixture.instance.acceptRequest().send(CONTINUE + RawConnection.OK);

        assertThat(client.rest()).isEqualTo(RawConnection.OK);
    }

    @Test
    void aRefusalReachesAClientThatSendsItsWholeBodyBeforeItReads() throws Exception {
        RawConnection client = fixture.awake().request("POST /", "Content-Length: " + 512 * BulkSender.BLOCK.length());
        Future<Message> answer = RawConnection.inBackground(() -> {
            for (int i = 0; i < 512; i++) {
                client.send(BulkSender.BLOCK);
            }
            return client.message();
        });

        fixture.instance
                .acceptRequest()
                .respond("413 Too Large", "Content-Length: 2")
                .send("no")
                .close();
        assertThat(answer.get().body()).isEqualTo("no");
        assertThat(fixture.outcome()).isEqualTo("413 served");
    }

    /** RFC 9112, 9.5 tells a client to do just this. */
    @Test
    void aClientThatStopsItsUploadAtARefusalAndClosesItsSideGetsAllOfTheRefusal() throws Exception {
        RawConnection client =
                fixture.awake().request("POST /", "Content-Length: 1000000").send("some");
        RawConnection app = fixture.instance.acceptRequest().respond("413 Too Large", "Content-Length: 3");
        Message head = client.head();

        client.halfClose().expectSilence(RawConnection.QUIET_MILLIS);
        app.send("why");
        assertThat(client.body(head).body()).isEqualTo("why");
        assertThat(fixture.outcome()).isEqualTo("413 served");
    }

    @Test
    void theRestOfASmallRefusedBodyIsSkippedAndNeverTakenForARequest() throws Exception {
        String body = RawConnection.requestHead("GET /inner");
        RawConnection client = fixture.awake().request("POST /", "Content-Length: " + body.length());
        fixture.instance
                .acceptRequest()
                .respond("403 Forbidden", "Content-Length: 0")
                .expectEnd();
        assertThat(client.message().status()).isEqualTo(403);

        client.send(body).request("GET /next");
        assertThat(fixture.instance.accept().serve().firstLine()).isEqualTo("GET /next HTTP/1.1");
    }

    @Test
    void anAppThatAcceptsEarlyStillGetsTheWholeBody() throws Exception {
        RawConnection client =
                fixture.awake().request("POST /", "Content-Length: 8").send("some");
        RawConnection app = fixture.instance.acceptRequest().send(RawConnection.OK);
        client.expect(RawConnection.OK);
        fixture.awaitCounts(0, 1);

        client.send("more").request("GET /next");
        assertThat(app.expect("somemore").serve().firstLine()).isEqualTo("GET /next HTTP/1.1");
    }

    @Test
    void aClientThatGivesUpAfterAnEarlyAcceptanceEndsTheRequest() throws Exception {
        RawConnection client =
                fixture.awake().request("POST /", "Content-Length: 8").send("some");
        RawConnection app = fixture.instance.acceptRequest().send(RawConnection.OK);

        client.expect(RawConnection.OK).halfClose().expectEnd();
        assertThat(app.rest()).isEqualTo("some");
        assertThat(fixture.outcome()).isEqualTo("200 served");
    }
}
