package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.net.SocketBudget;
import io.wakeline.net.fastpath.Transport;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The kernel's buffers have room for two stalled transfers, and the heap has room for thousands. */
@ExtendWith(LeakCheck.class)
class SocketBuffersTest {
    private static final String ENDLESS = "Content-Length: " + (1L << 40);

    @AutoClose
    private final ProxyFixture fixture =
            new ProxyFixture(new Transport(1, new SocketBudget(4096, 0), 640 * 1024)).awake();

    @Test
    void pastTheLimitAStalledDownloadIsCutAndOthersAreServed() throws Exception {
        for (int i = 0; i < 2; i++) {
            stallDownload();
        }
        fixture.expectNoFurtherOutcome();

        stallDownload();

        assertThat(fixture.outcome()).isEqualTo("200 stream-cut");
        RawConnection other = fixture.request("GET /");
        fixture.instance.accept().serve();
        other.expect(RawConnection.OK);
    }

    @Test
    void aStalledUploadIsRefusedPastItToo() throws Exception {
        for (int i = 0; i < 3; i++) {
            RawConnection client = fixture.request("POST /", ENDLESS);
            fixture.instance.acceptRequest();
            new BulkSender(client, BulkSender.BLOCK);
        }

        assertThat(fixture.outcome()).isEqualTo("503 queue-full");
    }

    @Test
    void transfersThatHaveEndedCountNoLonger() throws Exception {
        List<String> outcomes = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            stallDownload().reset();
            outcomes.add(fixture.outcome());
        }

        assertThat(outcomes).containsOnly("200 client-left");
    }

    private RawConnection stallDownload() throws Exception {
        RawConnection client = fixture.request("GET /large");
        new BulkSender(fixture.instance.acceptRequest().respond("200 OK", ENDLESS), BulkSender.BLOCK).awaitStall();
        return client;
    }
}
