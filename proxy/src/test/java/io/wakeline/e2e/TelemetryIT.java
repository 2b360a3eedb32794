package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.sun.net.httpserver.HttpServer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
@Tag("slow")
class TelemetryIT {
    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
    private static final String PARENT = "traceparent: 00-" + TRACE + "-b7ad6b7169203331-01";

    @TempDir
    Path folder;

    private Invocation run(String... flags) throws IOException {
        Files.writeString(
                folder.resolve("wakeline.yaml"),
                "apps: {shop: {hosts: shop.test, command: "
                        + new JsonArray(new ScriptedAppControl(folder).command("v1")) + "}}");
        return Invocation.wakeline(folder, "run").onFreePorts().with(List.of(flags));
    }

    @Test
    void theJsonLogHasEachRequestsTimesAndFollowsARotation() throws Exception {
        Path log = folder.resolve("access.log");
        try (Wakeline wakeline = new Wakeline(run("--access-log", "access.log", "--log-format", "json"))) {
            wakeline.get("shop.test", "/a?b=\"\\", "X-Script: pause 200", "User-Agent: x\ty\u00e9");
            await().until(() -> Files.readString(log).endsWith("\n"));
            JsonObject line = new JsonObject(Files.readString(Files.move(log, folder.resolve("old.log"))));
            wakeline.connect().send("?\r\n\r\n").finish();

            assertThat(line.getMap())
                    .containsEntry("app", "shop")
                    .containsEntry("outcome", "served")
                    .containsEntry("status", 200)
                    .containsEntry("path", "/a?b=\"\\")
                    .containsEntry("userAgent", "x\ty\u00e9");
            assertThat(Stream.of("holdMs", "connectMs").map(line::getDouble)).allMatch(millis -> millis > 0);
            assertThat(line.getDouble("responseMs"))
                    .isBetween(200.0, line.getDouble("totalMs") - line.getDouble("holdMs"));
            await().until(() -> Files.exists(log) && Files.readString(log).contains("\"outcome\":\"bad-request\""));
            assertThat(wakeline.log().lines().map(event -> new JsonObject(event).getString("level")))
                    .contains("info");
        }
    }

    @Test
    void aConfigFileAfterTheFlagIsNotTakenForTheLogAndNoTraceIsStartedUnasked() throws Exception {
        Invocation invocation = run("--access-log", "wakeline.yaml");
        try (Wakeline wakeline = new Wakeline(invocation)) {
            assertThat(wakeline.get("shop.test", "/a=b", PARENT).body()).contains(PARENT);
        }

        assertThat(invocation.out().lines().findFirst().orElseThrow())
                .contains("app=shop revision=shop outcome=served status=200", "path=\"/a=b\"");
        assertThat(folder.resolve("wakeline.yaml")).content().doesNotContain("outcome");
    }

    @Test
    void aLogThatNobodyReadsLosesLinesAndDelaysNoRequest() throws Exception {
        Path pipe = folder.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        RandomAccessFile unread = new RandomAccessFile(pipe.toFile(), "rw");
        try (unread;
                Wakeline wakeline = new Wakeline(run("--access-log", "pipe"));
                Socket socket = new Socket(InetAddress.getLoopbackAddress(), wakeline.port())) {
            BufferedInputStream answers = new BufferedInputStream(socket.getInputStream());
            for (int batch = 0; batch < 100; batch++) {
                socket.getOutputStream()
                        .write(("GET /" + "x".repeat(900) + " HTTP/1.1\r\nHost: none.test\r\n\r\n")
                                .repeat(50)
                                .getBytes(UTF_8));
                for (int i = 0; i < 50; i++) {
                    assertThat(Message.readHead(answers).readBody(answers).status())
                            .isEqualTo(404);
                }
            }

            assertThat(wakeline.admin().get("/metrics").body())
                    .containsPattern("\nwakeline_access_log_dropped_total [1-9]");
        }
    }

    @Test
    void aHeldRequestIsExportedWithItsHoldInTheCallersTrace() throws Exception {
        List<UnknownFieldSet> spans = new CopyOnWriteArrayList<>();
        HttpServer collector = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        collector.createContext("/v1/traces", exchange -> {
            try (exchange) {
                // By OTLP's field numbers: resource spans, scope spans, spans.
                parts(UnknownFieldSet.parseFrom(exchange.getRequestBody()), 1)
                        .flatMap(resource -> parts(resource, 2))
                        .flatMap(scope -> parts(scope, 2))
                        .forEach(spans::add);
                exchange.sendResponseHeaders(200, -1);
            }
        });
        collector.start();
        String seen;
        try (Wakeline wakeline = new Wakeline(run().env(
                        "OTEL_EXPORTER_OTLP_ENDPOINT",
                        "http://127.0.0.1:" + collector.getAddress().getPort())
                .env("OTEL_BSP_SCHEDULE_DELAY", "100"))) {
            seen = ScriptedAppControl.seenByApp(wakeline.get("shop.test", "/cart?key=hunter2", PARENT))
                    .header("traceparent");
            await().until(() -> spans.size() == 2);
        } finally {
            collector.stop(0);
        }

        assertThat(spans).map(span -> bytes(span, 5).toStringUtf8()).containsExactly("hold", "GET");
        assertThat(spans).map(span -> hex(span, 1)).containsOnly(TRACE);
        assertThat(spans).map(span -> hex(span, 4)).containsExactly(hex(spans.get(1), 2), "b7ad6b7169203331");
        assertThat(seen).isEqualTo("00-" + TRACE + "-" + hex(spans.get(1), 2) + "-01");
        assertThat(spans.get(1).toByteString().toString(ISO_8859_1))
                .contains("/cart", "served")
                .doesNotContain("hunter2");
    }

    @Test
    void b3IsContinuedAndUnknownNamesInTheVariablesOnlyWarn() throws Exception {
        HttpServer collector = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        collector.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, -1);
            }
        });
        collector.start();
        try (Wakeline wakeline = new Wakeline(run().env(
                        "OTEL_EXPORTER_OTLP_ENDPOINT",
                        "http://127.0.0.1:" + collector.getAddress().getPort())
                .env("OTEL_PROPAGATORS", "B3, xray")
                .env("OTEL_TRACES_EXPORTER", "otlp,console")
                .env("OTEL_TRACES_SAMPLER", "jaeger_remote"))) {
            Message seen = ScriptedAppControl.seenByApp(
                    wakeline.get("shop.test", "/x", "b3: " + TRACE + "-b7ad6b7169203331-1"));

            assertThat(seen.header("b3")).startsWith(TRACE + "-").doesNotContain("b7ad6b7169203331");
            assertThat(wakeline.log()).contains("OTEL_PROPAGATORS: 'xray'", "'console'", "'jaeger_remote'");
        } finally {
            collector.stop(0);
        }
    }

    private static Stream<UnknownFieldSet> parts(UnknownFieldSet message, int field) {
        return message.getField(field).getLengthDelimitedList().stream().map(bytes -> {
            try {
                return UnknownFieldSet.parseFrom(bytes);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private static ByteString bytes(UnknownFieldSet message, int field) {
        return message.getField(field).getLengthDelimitedList().get(0);
    }

    private static String hex(UnknownFieldSet message, int field) {
        return HexFormat.of().formatHex(bytes(message, field).toByteArray());
    }
}
