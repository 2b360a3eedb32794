package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http2.Http2CodecUtil;
import io.wakeline.settings.value.Protocol;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each test offers more than would fit, were Wakeline to keep it. They take turns, since they share that memory. */
@Tag("slow")
class StalledStreamsIT {
    private static final int STREAMS = 1000;
    private static final String FRAME = "x".repeat(Http2Frame.LONGEST);
    private static final int FRAMES = 16;

    @RegisterExtension
    static final SharedWakeline WAKELINE = new SharedWakeline(
            run -> run.withJvmFlags("-Xmx128m", "-XX:MaxDirectMemorySize=128m", "-XX:+ExitOnOutOfMemoryError"));

    /** The same direct memory. The heap is also the limit for the kernel's buffers, of which each socket takes some. */
    @RegisterExtension
    static final SharedWakeline WITH_LARGER_HEAP = new SharedWakeline(
            run -> run.withJvmFlags("-Xmx512m", "-XX:MaxDirectMemorySize=128m", "-XX:+ExitOnOutOfMemoryError"));

    @ParameterizedTest
    @EnumSource(names = {"HTTP1", "H2C"})
    void aThousandStalledDownloadsAreSlowedAndNoneIsCut(Protocol protocol) throws Exception {
        try (FakeInstance instance = new FakeInstance(WITH_LARGER_HEAP, "download-" + protocol, protocol);
                Http2RawConnection stalled = withShutWindows()) {
            List<RawExchange> atApp = new ArrayList<>();
            for (int i = 0; i < STREAMS; i++) {
                stalled.stream(instance.host()).sendHeadOnly("GET /big");
            }
            for (int i = 0; i < STREAMS; i++) {
                atApp.add(instance.next().begin("200"));
            }

            push(atApp);

            assertServed(WITH_LARGER_HEAP, instance);
            instance.app().awaitCounts(0, STREAMS);
        }
    }

    @Test
    void aThousandStalledUploadsOnOneConnectionAreSlowedAndNoneIsRefused() throws Exception {
        try (FakeInstance instance = new FakeInstance(WAKELINE, "narrow", Protocol.H2C);
                Http2RawConnection connection = connect()) {
            instance.announce(Http2CodecUtil.SETTINGS_INITIAL_WINDOW_SIZE, 1000);
            // More than the narrow window, and too little to have been given back yet.
            Http2Stream early =
                    connection.stream(instance.host()).begin("POST /early").send("x".repeat(20_000));
            Http2Stream earlyAtApp = instance.nextStream();
            earlyAtApp.head();
            List<Http2Stream> uploads = new ArrayList<>();
            for (int i = 1; i < STREAMS; i++) {
                uploads.add(connection.stream(instance.host()).begin("POST /big"));
                instance.next();
            }

            push(uploads);

            instance.app().awaitCounts(0, STREAMS);
            new Thread(() -> early.send(FRAME).end()).start();
            assertThat(earlyAtApp.rest().body().length()).isEqualTo(20_000 + FRAME.length());
            early.close();
            uploads.forEach(Http2Stream::close);
            connection.stream(instance.host()).begin("POST /alone");
            Waits.await().until(() -> connection.settings().get(Http2CodecUtil.SETTINGS_INITIAL_WINDOW_SIZE) == 65_535);
        }
    }

    @Test
    void stalledUploadsPastTheMemoryAreRefusedAndAnotherClientsPausedDownloadIsNot() throws Exception {
        List<Http2RawConnection> greedy = new ArrayList<>();
        try (FakeInstance instance = new FakeInstance(WAKELINE, "upload", Protocol.H2C);
                Http2RawConnection patient = connect()) {
            instance.announce(Http2CodecUtil.SETTINGS_INITIAL_WINDOW_SIZE, 1);
            Http2Stream paused = patient.stream(instance.host()).sendHeadOnly("GET /video");
            Http2Stream video = instance.nextStream().begin("200");
            int sent = video.offer(FRAME.repeat(64), Duration.ofMillis(200));
            List<Http2Stream> uploads = new ArrayList<>();
            // Too few on each connection for their windows to be narrowed.
            while (greedy.size() < 6) {
                greedy.add(connect());
            }
            for (int i = 0; i < 200 * greedy.size(); i++) {
                uploads.add(
                        greedy.get(i % greedy.size()).stream(instance.host()).begin("POST /big"));
                instance.next();
            }

            push(uploads);

            Message head = uploads.get(0).head();
            assertThat(head.statusAndOutcome()).isEqualTo("503 queue-full");
            assertThat(uploads.get(0).rest().body()).contains("wait for a slow reader");
            video.end();
            assertThat(paused.head().statusAndOutcome()).isEqualTo("200");
            assertThat(paused.rest().body().length()).isEqualTo(sent);
            assertServed(WAKELINE, instance);
        } finally {
            for (Http2RawConnection connection : greedy) {
                connection.close();
            }
        }
    }

    /** The app takes every byte and never answers, so that all that is kept is the copy for sending them again. */
    @Test
    void manyUnansweredUploadsAllArrive() throws Exception {
        try (FakeInstance instance = new FakeInstance(WAKELINE, "replay", Protocol.H2C);
                Http2RawConnection connection = connect()) {
            String body = FRAME.repeat(10);
            instance.announce(Http2CodecUtil.SETTINGS_INITIAL_WINDOW_SIZE, 1 << 20);
            for (int i = 0; i < 600; i++) {
                connection.stream(instance.host()).begin("POST /big").send(body).end();
                RawExchange atApp = instance.next();
                atApp.head();
                assertThat(atApp.rest().body().length()).isEqualTo(body.length());
            }
            assertServed(WAKELINE, instance);
        }
    }

    @Test
    void largeHeadsInFlightAreRefusedPastTheMemoryAndOrdinaryOnesAreNot() throws Exception {
        try (FakeInstance instance = new FakeInstance(WAKELINE, "heads", Protocol.HTTP1);
                Http2RawConnection first = connect();
                Http2RawConnection second = connect()) {
            assertServed(WAKELINE, instance);
            Http2Stream last = null;
            for (int i = 0; i < 1300; i++) {
                Http2RawConnection connection = i % 2 == 0 ? first : second;
                last = connection.stream(instance.host()).sendHeadOnly("GET /a", "x-large: " + "v".repeat(60 * 1024));
                connection.ping();
            }

            assertThat(last.expected()).isEqualTo("503 queue-full");
            for (int i = instance.app().status().getInteger("inFlight"); i > 0; i--) {
                instance.next();
            }
            assertServed(WAKELINE, instance);
        }
    }

    /** Offers each stream 256 KiB, a frame at a time, as far as its window takes them. */
    private static void push(List<? extends RawExchange> streams) throws InterruptedException {
        for (int round = 0; round < FRAMES; round++) {
            Set<Http2RawConnection> connections = new HashSet<>();
            for (RawExchange exchange : streams) {
                if (exchange instanceof Http2Stream stream) {
                    stream.offer(FRAME, Duration.ZERO);
                    connections.add(stream.connection());
                } else {
                    exchange.send(FRAME);
                }
            }
            for (Http2RawConnection connection : connections) {
                connection.ping();
            }
        }
    }

    private static void assertServed(SharedWakeline wakeline, FakeInstance instance) throws Exception {
        try (Http2RawConnection other =
                Http2RawConnection.connect(wakeline.running().port())) {
            String body = FRAME.repeat(32);
            Http2Stream client = other.stream(instance.host()).sendHeadOnly("GET /other");
            RawExchange atApp = instance.next();
            new Thread(() -> atApp.begin("200").send(body).end()).start();
            assertThat(client.head().statusAndOutcome()).isEqualTo("200");
            assertThat(client.rest().body().length()).isEqualTo(body.length());
        }
    }

    private static Http2RawConnection connect() throws IOException {
        return Http2RawConnection.connect(WAKELINE.running().port());
    }

    private static Http2RawConnection withShutWindows() throws IOException {
        String settingsFrame = Http2RawConnection.settingsFrame(Map.of(Http2CodecUtil.SETTINGS_INITIAL_WINDOW_SIZE, 0));
        return Http2RawConnection.open(WITH_LARGER_HEAP.running().port(), Http2Frame.PREFACE + settingsFrame)
                .reading();
    }
}
