package io.wakeline.e2e;

import static io.wakeline.e2e.Http2Stream.fields;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2FrameTypes;
import io.wakeline.settings.value.Protocol;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;

/** A bad message costs its own stream, and a flood costs its own connection. */
@Execution(CONCURRENT)
@Tag("slow")
class Http2BadInputIT {
    /** One loop, so that a flood and its bystander share it. */
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline("--threads", "1");

    @Test
    void aMalformedHeadNeverReachesTheApp() throws Exception {
        try (FakeInstance instance = new FakeInstance(wakeline, "heads", Protocol.HTTP1);
                Http2RawConnection connection = connect()) {
            String host = instance.host();
            List<List<String>> heads = new ArrayList<>();
            for (String field : List.of(
                    "x: a\r\ny: b",
                    "x: a\nb",
                    "x: a\rb",
                    "x: a\0b",
                    "x\r\ny: b",
                    "x y: b",
                    "x:y: b",
                    "X: b",
                    ": b",
                    "cookie: a\r\nb",
                    "transfer-encoding: chunked",
                    "connection: close",
                    "te: gzip",
                    "host: other.test",
                    "content-length: 5",
                    "content-length: -1",
                    "content-length: x",
                    ":path: /b",
                    ":other: b")) {
                heads.add(fields(host, "GET /a", field));
            }
            heads.add(fields(host, "GET /a", "content-length: 0", "content-length: 1"));
            heads.add(fields(host, "GET /a HTTP/1.1\r\nx:y"));
            heads.add(fields(host, "GET a"));
            heads.add(fields(host, "GET\r\nx /a"));
            heads.add(fields(host + "\r\nx:y", "GET /a"));
            heads.add(fields("user@" + host, "GET /a"));

            for (List<String> head : heads) {
                assertThat(connection.stream(host).headers(true, head).expected())
                        .as("%s", head)
                        .isIn("400 bad-request", "PROTOCOL_ERROR");
            }

            assertThat(instance.app().status().getString("state")).isEqualTo("asleep");
            assertServed(instance, connection.stream(host).sendHeadOnly("GET /good"));
        }
    }

    @Test
    void aMalformedBodyNeverLooksCompleteToTheApp() throws Exception {
        try (FakeInstance instance = new FakeInstance(wakeline, "bodies", Protocol.HTTP1);
                Http2RawConnection connection = connect()) {
            Map<Consumer<Http2Stream>, String> endings = Map.of(
                    Http2Stream::end,
                    "content-length: 5",
                    stream -> stream.end("x: a"),
                    "content-length: 5",
                    stream -> stream.send("GET /smuggled HTTP/1.1\r\n\r\n"),
                    "content-length: 5",
                    stream -> stream.end("x: a\r\n\r\nGET /smuggled HTTP/1.1"),
                    "x: chunked",
                    stream -> stream.end(":path: /b"),
                    "x: chunked");
            for (var ending : endings.entrySet()) {
                Http2Stream client = connection.stream(instance.host())
                        .begin("POST /a", ending.getValue())
                        .send("abc");
                RawExchange app = instance.next();
                app.head();
                ending.getKey().accept(client);
                assertThat(client.expected()).isEqualTo("PROTOCOL_ERROR");
                assertThatThrownBy(app::rest).isInstanceOf(UncheckedIOException.class);
            }
            assertServed(instance, connection.stream(instance.host()).sendHeadOnly("GET /good"));
        }
    }

    @Test
    void aMalformedAnswerGives502OrACut() throws Exception {
        try (FakeInstance instance = new FakeInstance(wakeline, "answers", Protocol.H2C);
                Http2RawConnection connection = connect()) {
            List<Consumer<Http2Stream>> answers = List.of(
                    app -> app.sendHeadOnly("200", "x: a\r\ny: b"),
                    app -> app.sendHeadOnly("200", "x\r\ny: b"),
                    app -> app.sendHeadOnly("200", "transfer-encoding: chunked"),
                    app -> app.sendHeadOnly("200", "content-length: 5"),
                    app -> app.sendHeadOnly("200", "content-length: x"),
                    app -> app.sendHeadOnly("200", numbered(201)),
                    app -> app.sendHeadOnly("200", "x: " + "a".repeat(95_000)),
                    app -> app.sendHeadOnly("2x0"),
                    app -> app.sendHeadOnly("103"),
                    app -> app.begin("101"),
                    app -> app.headers(true, List.of("x: no status")),
                    app -> app.send("no head"),
                    app -> app.connection()
                            .write(Http2Frame.of(Http2FrameTypes.DATA, 0, 0, "no stream")
                                    .wire()));
            for (Consumer<Http2Stream> answer : answers) {
                Http2Stream client = connection.stream(instance.host()).sendHeadOnly("GET /a");
                answer.accept(instance.nextStream());
                assertThat(client.expected())
                        .as("answer %d", answers.indexOf(answer))
                        .isEqualTo("502 upstream-failed");
            }
            for (String body : List.of("abc", "abcdefg")) {
                Http2Stream client = connection.stream(instance.host()).sendHeadOnly("GET /a");
                instance.nextStream()
                        .begin("200", "content-length: 5")
                        .send(body)
                        .end();
                assertThat(client.expected()).isEqualTo("INTERNAL_ERROR");
            }
        }
    }

    @Test
    void headsPassUpToTheLimitsAndAreRefusedBeyond() throws Exception {
        try (FakeInstance instance = new FakeInstance(wakeline, "limits", Protocol.H2C);
                Http2RawConnection connection = connect()) {
            String host = instance.host();
            assertThat(connection.stream(host)
                            .sendHeadOnly("GET /" + "a".repeat(17_000))
                            .expected())
                    .isEqualTo("414 bad-request");
            assertThat(connection.stream(host)
                            .sendHeadOnly("GET /a", numbered(201))
                            .expected())
                    .isEqualTo("431 bad-request");
            for (int size : List.of(66_000, 95_000)) {
                assertThat(connection.stream(host)
                                .sendHeadOnly("GET /a", "x: " + "a".repeat(size))
                                .expected())
                        .isEqualTo("431 bad-request");
            }

            assertServed(instance, connection.stream(host).sendHeadOnly("GET /good", numbered(200)));
            assertServed(
                    instance,
                    connection.stream(host).sendHeadOnly("GET /good" + "a".repeat(16_000), "x: " + "a".repeat(65_000)));
        }
    }

    @Test
    void anIngressMayOpenAThousandStreamsAndCancelThemAgainAndAgain() throws Exception {
        try (FakeInstance instance = new FakeInstance(wakeline, "ingress", Protocol.H2C);
                Http2RawConnection connection = connect()) {
            instance.ready(false);
            for (int round = 0; round < 3; round++) {
                List<Http2Stream> streams = IntStream.range(0, 1000)
                        .mapToObj(i -> connection.stream(instance.host()).sendHeadOnly("GET /a"))
                        .toList();
                assertThat(connection.stream(instance.host())
                                .sendHeadOnly("GET /a")
                                .expected())
                        .isEqualTo("REFUSED_STREAM");
                instance.app().awaitCounts(1000, 0);
                streams.forEach(Http2Stream::close);
            }
            instance.app().awaitOutcomes("client-left", 3000);

            instance.ready(true);
            assertServed(instance, connection.stream(instance.host()).sendHeadOnly("GET /good"));
            assertThat(connection.settings()).containsEntry(Http2CodecUtil.SETTINGS_MAX_CONCURRENT_STREAMS, 1000);
            assertThat(connection.goAways()).isEmpty();
        }
    }

    @Test
    void aResetFloodIsSlowedAndOthersAreServed() throws Exception {
        try (FakeInstance instance = new FakeInstance(wakeline, "flooded", Protocol.H2C);
                Http2RawConnection flood = connect();
                Http2RawConnection bystander = connect()) {
            assertServed(instance, bystander.stream(instance.host()).sendHeadOnly("GET /good"));
            long began = System.nanoTime();
            List<String> head = fields(instance.host(), "GET /");
            StringBuilder frames = new StringBuilder();
            for (int id = 1; id < 10_000; id += 2) {
                frames.append(Http2Frame.headers(id, true, head).get(0).wire())
                        .append(Http2Frame.numbers(Http2FrameTypes.RST_STREAM, id, 8)
                                .wire());
            }
            flood.write(frames.toString());

            for (int i = 0; i < 20; i++) {
                assertServed(instance, bystander.stream(instance.host()).sendHeadOnly("GET /good"));
            }

            flood.ping();
            flood.ping(); // The first may share a read with the last resets.
            assertThat(Waits.since(began))
                    .as("2,000 at once, then 1,000 a second")
                    .isGreaterThan(Duration.ofSeconds(2));
            instance.app().awaitCounts(0, 0);
        }
    }

    private static void assertServed(FakeInstance instance, Http2Stream client) throws InterruptedException {
        assertThat(instance.serve().firstLine()).startsWith("GET /good");
        assertThat(client.expected()).isEqualTo("200");
    }

    private static String[] numbered(int count) {
        return IntStream.range(0, count).mapToObj(i -> "x-" + i + ": a").toArray(String[]::new);
    }

    private static Http2RawConnection connect() throws IOException {
        return Http2RawConnection.connect(wakeline.running().port());
    }
}
