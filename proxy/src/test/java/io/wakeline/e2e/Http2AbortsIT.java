package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

import io.wakeline.settings.value.Protocol;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Streams that vanish leave nothing behind. The stages take turns, because sockets are counted for the process. */
@Execution(CONCURRENT)
@Tag("slow")
class Http2AbortsIT {
    private static final int STREAMS = 200;
    private static final int LISTENERS = 2;

    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    enum Stage {
        HELD,
        CONNECTING,
        UPLOADING,
        WAITING,
        RESPONDING
    }

    @ParameterizedTest
    @EnumSource
    @Execution(SAME_THREAD)
    void countsAndSocketsReturnToBaseline(Stage stage) throws Exception {
        int port = wakeline.running().port();
        try (FakeInstance instance = new FakeInstance(wakeline, stage.name().toLowerCase(Locale.ROOT), Protocol.H2C);
                Http2RawConnection cancelling = Http2RawConnection.connect(port);
                Http2RawConnection closing = Http2RawConnection.connect(port);
                Http2RawConnection killed = Http2RawConnection.connect(port)) {
            instance.ready(stage != Stage.HELD);
            instance.responsive(stage != Stage.CONNECTING);
            List<Http2RawConnection> connections = List.of(cancelling, closing, killed);
            List<Http2Stream> clients = IntStream.range(0, STREAMS)
                    .mapToObj(i -> connections.get(i % 3).stream(instance.host())
                            .begin("POST /a")
                            .send("x".repeat(10_000)))
                    .toList();
            List<Http2Stream> atApp = bringTo(stage, clients, instance);

            clients.stream().filter(client -> client.connection() == cancelling).forEach(Http2Stream::close);
            closing.close();
            killed.kill();

            instance.app().awaitCounts(0, 0);
            instance.app().awaitOutcomes("client-left", STREAMS);
            assertThat(atApp)
                    .allSatisfy(stream -> assertThat(stream.awaitReset()).isEqualTo("CANCEL"));
            instance.ready(true);
            if (OS.LINUX.isCurrentOs()) {
                await().untilAsserted(
                                () -> assertThat(wakeline.running().sockets()).isEqualTo(LISTENERS + 1));
            }
        }
    }

    private static List<Http2Stream> bringTo(Stage stage, List<Http2Stream> clients, FakeInstance instance)
            throws InterruptedException {
        instance.app().awaitCounts(stage == Stage.HELD ? STREAMS : 0, stage == Stage.HELD ? 0 : STREAMS);
        List<Http2Stream> atApp = new ArrayList<>();
        if (stage == Stage.HELD || stage == Stage.CONNECTING) {
            return atApp;
        }
        while (atApp.size() < STREAMS) {
            atApp.add(instance.nextStream());
        }
        if (stage != Stage.UPLOADING) {
            clients.forEach(Http2Stream::end);
            atApp.forEach(Http2Stream::rest);
        }
        if (stage == Stage.RESPONDING) {
            // More than the client's window, so that some is still inside Wakeline.
            atApp.forEach(stream -> stream.begin("200").send("x".repeat(80_000)));
            clients.forEach(Http2Stream::head);
        }
        return atApp;
    }
}
