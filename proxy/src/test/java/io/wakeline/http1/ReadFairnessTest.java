package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Http2RawConnection;
import io.wakeline.e2e.Http2Stream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A busy loop finds one client's burst of requests, and behind it another client's single one. */
@ExtendWith(LeakCheck.class)
class ReadFairnessTest {
    private static final int BURST = 500;
    private static final String UNKNOWN = "GET http://unknown.test/";

    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture();

    @Test
    void pipelinedRefusalsTakeTurnsWithOtherConnections() throws Exception {
        RawConnection other = fixture.set("hosts=app.test").connect();
        RawConnection burst = fixture.connect();
        refuseOne(other);
        refuseOne(burst);

        Runnable goOn = fixture.stallLoop();
        burst.send(RawConnection.requestHead(UNKNOWN).repeat(BURST));
        other.send("?\r\n\r\n");
        goOn.run();

        assertThat(refusalsBeforeTheOther()).isLessThan(BURST / 4);
        for (int i = 0; i < BURST; i++) {
            assertThat(burst.message().statusAndOutcome()).isEqualTo("404 no-route");
        }
    }

    @Test
    void soDoThoseOfHttp2() throws Exception {
        RawConnection other = fixture.set("hosts=app.test").connect();
        refuseOne(other);
        try (Http2RawConnection burst = Http2RawConnection.connect(fixture.port())) {
            burst.ping();

            Runnable goOn = fixture.stallLoop();
            List<Http2Stream> streams = new ArrayList<>();
            for (int i = 0; i < BURST; i++) {
                streams.add(burst.stream("unknown.test").sendHeadOnly("GET /"));
            }
            other.send("?\r\n\r\n");
            goOn.run();

            assertThat(refusalsBeforeTheOther()).isLessThan(BURST / 4);
            assertThat(streams).extracting(Http2Stream::expected).containsOnly("404 no-route");
        }
    }

    @Test
    void anUploadThatWaitsForItsTurnWhenTheClientClosesStillArrivesWhole() throws Exception {
        RawConnection app;
        Runnable goOn;
        try (Http2RawConnection client =
                Http2RawConnection.connect(fixture.awake().port())) {
            Http2Stream upload = client.stream("app.test").begin("POST /", "content-length: " + BURST);
            app = fixture.instance.acceptRequest().respond("202 Accepted", "Content-Length: 0");
            assertThat(upload.head().status()).isEqualTo(202);
            client.ping();

            goOn = fixture.stallLoop();
            for (int i = 0; i < BURST; i++) {
                upload.send("x");
            }
            upload.end();
        }
        goOn.run();

        app.expect("x".repeat(BURST));
    }

    private void refuseOne(RawConnection client) throws Exception {
        client.request(UNKNOWN).message();
        assertThat(fixture.outcome()).isEqualTo("404 no-route");
    }

    private int refusalsBeforeTheOther() throws InterruptedException {
        int refusals = 0;
        while (fixture.outcome().equals("404 no-route")) {
            refusals++;
        }
        return refusals;
    }
}
