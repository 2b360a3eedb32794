package io.wakeline.e2e;

import static io.netty.handler.codec.http2.Http2FrameTypes.WINDOW_UPDATE;
import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http2.Http2CodecUtil;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clients that ask for much and read nothing, against a small heap. They take turns, since they share that memory. */
@Tag("slow")
class FloodsIT {
    private static final long HEAP_BYTES = 64 << 20;

    /** Without leak detection, whose records would take more than the buffers. */
    @RegisterExtension
    static final SharedWakeline WAKELINE = new SharedWakeline(run -> run.withoutLeakDetection()
            .withJvmFlags("-Xmx" + HEAP_BYTES, "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError"));

    private final List<AutoCloseable> connections = new ArrayList<>();

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable connection : connections) {
            connection.close();
        }
    }

    @Test
    void aHundredThousandRefusalsFit() throws Exception {
        App other = WAKELINE.app("beside-refusals").awake();
        String gets = IntStream.range(0, 1000)
                .mapToObj(i -> Http2Frame.headers(2 * i + 1, true, Http2Stream.fields("unknown.test", "GET /"))
                        .get(0)
                        .wire())
                .collect(Collectors.joining());
        List<Http2RawConnection> clients = connect(100);
        assertThat(other.get("/x").statusAndOutcome()).isEqualTo("200");

        // Frozen, so that it finds them all at once however fast the machine is.
        WAKELINE.running().signal("STOP");
        try {
            clients.forEach(client -> client.write(gets));
        } finally {
            WAKELINE.running().signal("CONT");
        }

        assertThat(other.get("/x").statusAndOutcome()).isEqualTo("200");
        await().until(() -> WAKELINE.admin()
                .samples("wakeline_requests_total", "outcome=no-route")
                .contains(100_000.0));
        assertThat(other.get("/x").statusAndOutcome()).isEqualTo("200");
    }

    @Test
    void aClientThatGoesOnSendingAndNeverReadsIsCut() throws Exception {
        App other = WAKELINE.app("beside-frames").awake();
        String wideOpen =
                Http2RawConnection.settingsFrame(Map.of(Http2CodecUtil.SETTINGS_INITIAL_WINDOW_SIZE, 1 << 30));
        Http2RawConnection client = Http2RawConnection.open(WAKELINE.running().port(), Http2Frame.PREFACE + wideOpen);
        connections.add(client);
        client.stream(other.host()).sendHeadOnly("GET " + GibibyteBody.PATH);
        // Netty has its own limit for frames that it answers, and this kind has no answer.
        String frames = Http2Frame.numbers(WINDOW_UPDATE, 0, 1).wire().repeat(2000);

        await().pollInterval(Duration.ofMillis(5)).until(() -> !takes(client, frames));

        assertThat(other.get("/x").statusAndOutcome()).isEqualTo("200");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void stalledDownloadsKeepNoMoreInTheKernelThanItsBudget() throws Exception {
        App large = WAKELINE.app("large", "max-scale: 1").awake();
        App other = WAKELINE.app("beside-downloads").awake();
        for (int i = 0; i < 80; i++) {
            Client client = large.send("GET " + GibibyteBody.PATH);
            connections.add(client);
            assertThat(client.head().status()).isEqualTo(200);
        }

        long[] queued = new long[1];
        await().pollInterval(Duration.ofMillis(500))
                .until(() -> queued[0] == (queued[0] = WAKELINE.running().queuedInKernel()));

        assertThat(queued[0]).isBetween(80L * 64 * 1024, HEAP_BYTES);
        assertThat(other.get("/x").statusAndOutcome()).isEqualTo("200");
    }

    private List<Http2RawConnection> connect(int count) throws Exception {
        List<Http2RawConnection> clients = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            clients.add(Http2RawConnection.open(
                    WAKELINE.running().port(), Http2Frame.PREFACE + Http2RawConnection.settingsFrame(Map.of())));
        }
        connections.addAll(clients);
        return clients;
    }

    private static boolean takes(Http2RawConnection client, String bytes) {
        try {
            client.write(bytes);
            return true;
        } catch (UncheckedIOException cut) {
            return false;
        }
    }
}
