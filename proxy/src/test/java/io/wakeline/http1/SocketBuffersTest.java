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
    private final Rig rig = new Rig(new Transport(1, new SocketBudget(4096), 640 * 1024)).awake();

    @Test
    void pastTheLimitAStalledDownloadIsCutAndOthersAreServed() throws Exception {
        for (int i = 0; i < 2; i++) {
            stallDownload();
        }
        rig.expectNoFurtherOutcome();

        stallDownload();

        assertThat(rig.outcome()).isEqualTo("200 stream-cut");
        Peer other = rig.request("GET /");
        rig.pod.accept().serve();
        other.expect(Peer.OK);
    }

    @Test
    void aStalledUploadIsRefusedPastItToo() throws Exception {
        for (int i = 0; i < 3; i++) {
            Peer client = rig.request("POST /", ENDLESS);
            rig.pod.take();
            new Flood(client, Flood.BLOCK);
        }

        assertThat(rig.outcome()).isEqualTo("503 queue-full");
    }

    @Test
    void transfersThatHaveEndedCountNoLonger() throws Exception {
        List<String> outcomes = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            stallDownload().reset();
            outcomes.add(rig.outcome());
        }

        assertThat(outcomes).containsOnly("200 client-left");
    }

    private Peer stallDownload() throws Exception {
        Peer client = rig.request("GET /large");
        new Flood(rig.pod.take().respond("200 OK", ENDLESS), Flood.BLOCK).awaitStall();
        return client;
    }
}
