package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Error;
import io.wakeline.settings.value.Protocol;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;

/** Streams that share a connection do not hold each other up, and a connection that goes away loses none. */
@Execution(CONCURRENT)
@Tag("slow")
class Http2StreamsIT {
    private static final String MEGABYTES = "x".repeat(4 << 20);
    private static final Duration QUIET = Duration.ofMillis(500);

    /** One loop, so that all streams to an instance can share a connection. */
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline("--threads", "1");

    @Test
    void aClientThatStopsReadingStallsItsOwnStreamAtTheAppAndNoOther() throws Exception {
        try (FakeInstance instance = h2c("download");
                Http2RawConnection connection = connect()) {
            Http2Stream client = connection.stream(instance.host()).sendHeadOnly("GET /big");
            assertStalledAlone(instance.nextStream().begin("200"), client, instance, connection);
        }
    }

    @Test
    void anAppThatStopsReadingStallsItsOwnStreamAtTheClientAndNoOther() throws Exception {
        try (FakeInstance instance = h2c("upload");
                Http2RawConnection connection = connect()) {
            Http2Stream client = connection.stream(instance.host()).begin("POST /big");
            assertStalledAlone(client, instance.nextStream(), instance, connection);
        }
    }

    @Test
    void aHeldUploadIsStalledAndBlocksNoOtherApp() throws Exception {
        try (FakeInstance slow = h2c("slow");
                FakeInstance quick = h2c("quick");
                Http2RawConnection connection = connect()) {
            slow.ready(false);
            Http2Stream held = connection.stream(slow.host()).begin("POST /big");
            int sent = held.offer(MEGABYTES, QUIET);
            assertThat(sent).isLessThanOrEqualTo(128 * 1024);
            slow.app().awaitCounts(1, 0);

            assertServed(quick, connection);

            slow.ready(true);
            assertRestArrives(held, sent, slow.nextStream());
        }
    }

    @Test
    void moreConnectionsOpenAtTheInstancesStreamLimit() throws Exception {
        try (FakeInstance instance = h2c("narrow");
                Http2RawConnection connection = connect()) {
            instance.announce(Http2CodecUtil.SETTINGS_MAX_CONCURRENT_STREAMS, 2);
            List<Http2Stream> clients = IntStream.range(0, 7)
                    .mapToObj(i -> connection.stream(instance.host()).sendHeadOnly("GET /a"))
                    .toList();
            List<Http2Stream> arrived = new ArrayList<>();
            while (arrived.size() < clients.size()) {
                arrived.add(instance.nextStream());
            }

            assertThat(arrived.stream()
                            .collect(Collectors.groupingBy(Http2Stream::connection, Collectors.counting()))
                            .values())
                    .containsExactlyInAnyOrder(2L, 2L, 2L, 1L);
            arrived.forEach(stream -> stream.sendHeadOnly("200"));
            assertThat(clients).map(Http2Stream::expected).containsOnly("200");
        }
    }

    @Test
    void anAppsGoAwayLosesNeitherWhatItTookNorWhatItPassedOver() throws Exception {
        try (FakeInstance instance = h2c("leaving");
                Http2RawConnection connection = connect()) {
            Http2Stream taken = connection.stream(instance.host()).sendHeadOnly("POST /taken");
            Http2Stream first = instance.nextStream();
            Http2Stream passedOver = connection.stream(instance.host())
                    .begin("POST /passed")
                    .send("body")
                    .end("x-sum: 4");
            Http2Stream ignored = instance.nextStream();
            ignored.head();
            ignored.rest();

            first.connection().goAway(first.id());

            Http2Stream again = instance.nextStream();
            assertThat(again.connection()).isNotSameAs(first.connection());
            assertThat(again.head().header("x-forwarded-for")).isEqualTo("127.0.0.1");
            Message body = again.rest();
            assertThat(body.body()).isEqualTo("body");
            assertThat(body.fields()).containsExactly("x-sum: 4");
            again.sendHeadOnly("201");
            first.sendHeadOnly("200");
            assertThat(List.of(taken.expected(), passedOver.expected())).containsExactly("200", "201");
            await().until(first.connection()::ended);
        }
    }

    @Test
    void aRefusedStreamIsSentAgainAndAResetOneIsNot() throws Exception {
        try (FakeInstance instance = h2c("refusing");
                Http2RawConnection connection = connect()) {
            Http2Stream refused =
                    connection.stream(instance.host()).begin("POST /a").send("one");
            instance.nextStream().reset(Http2Error.REFUSED_STREAM);
            Http2Stream again = instance.nextStream();
            refused.send("two").end();
            again.head();
            assertThat(again.rest().body()).isEqualTo("onetwo");
            again.sendHeadOnly("200");
            assertThat(refused.expected()).isEqualTo("200");

            Http2Stream reset = connection.stream(instance.host()).sendHeadOnly("GET /a");
            instance.nextStream().reset(Http2Error.INTERNAL_ERROR);
            assertThat(reset.expected()).isEqualTo("502 upstream-failed");
        }
    }

    @Test
    void anAppThatRefusesEveryStreamGivesAnAnswerInTheEnd() throws Exception {
        try (FakeInstance instance = h2c("stubborn");
                Http2RawConnection connection = connect()) {
            Http2Stream client = connection.stream(instance.host()).sendHeadOnly("GET /a");
            CompletableFuture<String> expected =
                    CompletableFuture.supplyAsync(client::expected, task -> new Thread(task).start());
            await().until(() -> {
                instance.arrived().forEach(request -> ((Http2Stream) request).reset(Http2Error.REFUSED_STREAM));
                return expected.isDone();
            });
            assertThat(expected.get()).isEqualTo("502 upstream-failed");
        }
    }

    @Test
    void theAppSeesAGrpcDeadlineLessTheTimeHeld() throws Exception {
        try (FakeInstance instance = h2c("deadline");
                Http2RawConnection connection = connect()) {
            connection.stream(instance.host())
                    .sendHeadOnly("POST /a", "content-type: application/grpc", "grpc-timeout: 1H");
            String timeout = instance.serve().header("grpc-timeout");
            assertThat(timeout).endsWith("m");
            assertThat(Integer.parseInt(timeout.replace("m", ""))).isBetween(3_500_000, 3_599_999);
        }
    }

    private static void assertStalledAlone(
            Http2Stream from, Http2Stream to, FakeInstance instance, Http2RawConnection connection)
            throws InterruptedException {
        int sent = from.offer(MEGABYTES, QUIET);
        assertThat(sent).isLessThan(400 * 1024);
        assertThat(assertServed(instance, connection)).isIn(from.connection(), to.connection());
        assertRestArrives(from, sent, to);
    }

    /** Returns the connection on which the request reached the instance. */
    private static Http2RawConnection assertServed(FakeInstance instance, Http2RawConnection connection)
            throws InterruptedException {
        String body = "y".repeat(60_000);
        Http2Stream client = connection.stream(instance.host())
                .begin("POST /other")
                .send(body)
                .end();
        Http2Stream app = instance.nextStream();
        app.head();
        assertThat(app.rest().body()).hasSameSizeAs(body);
        app.begin("200").send(body).end();
        assertThat(client.expected()).isEqualTo("200");
        return app.connection();
    }

    private static void assertRestArrives(Http2Stream from, int sent, Http2Stream to) {
        new Thread(() -> from.send(MEGABYTES.substring(sent)).end()).start();
        to.head();
        assertThat(to.rest().body().length()).isEqualTo(MEGABYTES.length());
    }

    private static FakeInstance h2c(String name) throws IOException {
        return new FakeInstance(wakeline, name, Protocol.H2C);
    }

    private static Http2RawConnection connect() throws IOException {
        return Http2RawConnection.connect(wakeline.running().port());
    }
}
