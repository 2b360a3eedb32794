package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.handler.codec.http2.Http2FrameTypes;
import io.vertx.core.json.JsonObject;
import io.wakeline.settings.value.Protocol;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;

/** However the bytes are split and wherever a side disconnects, a message is whole or plainly cut, and nothing leaks. */
@Tag("slow")
class Http2SplitsIT {
    private static final List<Protocol> PROTOCOLS = List.of(Protocol.HTTP1, Protocol.H2C);
    private static final Map<Protocol, FakeInstance> INSTANCES = new EnumMap<>(Protocol.class);
    private static Wakeline wakeline;
    private static int tries;

    enum Leaver {
        NOBODY,
        CLIENT_WHILE_SENDING,
        CLIENT_WHILE_RECEIVING,
        APP
    }

    @BeforeContainer
    static void start() throws IOException {
        Path folder = Files.createTempDirectory(
                Files.createDirectories(Path.of(Jvm.jar()).resolveSibling("e2e")), "Http2SplitsIT");
        JsonObject apps = new JsonObject();
        for (Protocol protocol : PROTOCOLS) {
            INSTANCES.put(protocol, new FakeInstance(protocol));
            JsonObject app =
                    SharedWakeline.parse(INSTANCES.get(protocol).declaration().toArray(String[]::new));
            apps.put(name(protocol), app.put("hosts", name(protocol) + ".test"));
        }
        Files.writeString(
                folder.resolve("wakeline.yaml"), JsonObject.of("apps", apps).encodePrettily());
        wakeline = new Wakeline(
                Invocation.wakeline(folder, "run", "--drain-timeout", "5s").onFreePorts());
    }

    @AfterContainer
    static void stopAndLookForLeaks() throws IOException, InterruptedException {
        for (FakeInstance instance : INSTANCES.values()) {
            instance.close();
        }
        wakeline.close();
    }

    @Provide
    Arbitrary<Protocol> protocols() {
        return Arbitraries.of(PROTOCOLS);
    }

    @Property(tries = 150, seed = "9113", shrinking = ShrinkingMode.OFF)
    void aMessageIsWholeOrPlainlyCut(
            @ForAll("protocols") Protocol out,
            @ForAll Leaver leaver,
            @ForAll @IntRange(max = 99) int percentSent,
            @ForAll @Size(max = 3) List<@IntRange(max = Http2Frame.LONGEST) Integer> frameSizes,
            @ForAll @Size(min = 1, max = 8) List<@IntRange(min = 1, max = 40) Integer> splits)
            throws Exception {
        List<String> data = frameSizes.stream()
                .map(size -> String.valueOf(size % 10).repeat(size))
                .toList();
        String request = "POST /" + ++tries;
        String host = name(out) + ".test";
        try (Http2RawConnection connection = Http2RawConnection.open(wakeline.port(), "")) {
            Http2Stream client = connection.stream(host);
            String bytes = Http2Frame.PREFACE
                    + Http2RawConnection.settingsFrame(Map.of())
                    + message(client.id(), Http2Stream.fields(host, request), data);
            boolean whole = leaver != Leaver.CLIENT_WHILE_SENDING;
            dribble(connection, bytes, splits, whole ? 100 : percentSent);
            if (whole) {
                connection.reading();
                RawExchange app = awaitRequest(INSTANCES.get(out), request);
                assertWhole(app, data);
                if (leaver == Leaver.CLIENT_WHILE_RECEIVING) {
                    app.begin("200").send("x".repeat(1 + 500 * percentSent));
                    client.head();
                } else if (leaver == Leaver.APP) {
                    respond(app, data, splits, percentSent);
                    assertThat(client.expected()).isIn("502 upstream-failed", "INTERNAL_ERROR");
                } else {
                    respond(app, data, splits, 100);
                    assertThat(client.head().statusAndOutcome()).isEqualTo("200");
                    assertWhole(client, data);
                }
            }
        }
        await().pollInterval(Duration.ofMillis(5))
                .untilAsserted(
                        () -> assertThat(wakeline.admin().revision(name(out)).getMap())
                                .containsEntry("held", 0)
                                .containsEntry("inFlight", 0));
    }

    /** Any other request that comes first is one whose client left while sending it. */
    private static RawExchange awaitRequest(FakeInstance instance, String request) throws InterruptedException {
        while (true) {
            RawExchange app = instance.next();
            if (app.head().firstLine().startsWith(request + " ")) {
                return app;
            }
            assertThatThrownBy(app::rest).isInstanceOf(UncheckedIOException.class);
        }
    }

    private static void respond(RawExchange app, List<String> data, List<Integer> splits, int percent)
            throws IOException {
        if (app instanceof Http2Stream stream) {
            dribble(stream.connection(), message(stream.id(), List.of(":status: 200"), data), splits, percent);
            if (percent < 100) {
                stream.connection().close();
            }
            return;
        }
        try (app) {
            app.begin("200");
            data.stream()
                    .limit((long) data.size() * percent / 100)
                    .filter(piece -> !piece.isEmpty())
                    .forEach(app::send);
            if (percent == 100) {
                app.end("x-end: yes");
            }
        }
    }

    private static void assertWhole(RawExchange exchange, List<String> data) {
        Message rest = exchange.rest();
        assertThat(rest.body()).isEqualTo(String.join("", data));
        assertThat(rest.fields()).containsExactly("x-end: yes");
    }

    private static String message(int stream, List<String> head, List<String> data) {
        List<Http2Frame> frames = new ArrayList<>(Http2Frame.headers(stream, false, head));
        data.forEach(piece -> frames.add(Http2Frame.of(Http2FrameTypes.DATA, 0, stream, piece)));
        frames.addAll(Http2Frame.headers(stream, true, List.of("x-end: yes")));
        return frames.stream().map(Http2Frame::wire).collect(Collectors.joining());
    }

    /** Pieces are tiny near both ends, where the heads are, and a hundred times larger in between. */
    private static void dribble(Http2RawConnection connection, String bytes, List<Integer> splits, int percent) {
        int end = bytes.length() * percent / 100;
        for (int at = 0, piece = 0; at < end; piece++) {
            int size = splits.get(piece % splits.size());
            int to = at < 200 || at >= end - 50 ? Math.min(at + size, end) : Math.min(at + 100 * size, end - 50);
            connection.write(bytes.substring(at, to));
            at = to;
        }
    }

    private static String name(Protocol protocol) {
        return protocol.name().toLowerCase(Locale.ROOT);
    }
}
