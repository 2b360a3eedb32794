package io.wakeline.platform.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.instance.ReadinessRule;
import io.wakeline.probe.ProbeResult;
import io.wakeline.probe.ProbeResult.Outcome;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Protocol;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Probing ends with the answer that passes, so each further request shows that the one before did not. The answers are
 * on stream 3, which is the first that Netty opens.
 */
class Http2ReadinessTest extends ProcessFixture {
    private static final String SETTINGS = "000000 04 00 00000000";

    /** Entry 3 of HPACK's static table (RFC 7541, appendix A). */
    private static final String METHOD_POST = "\u0083";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            indexed                    | 000001 01 05 00000003 8d                           | 404 | ANSWERED
            literal                    | 000005 01 05 00000003 08 03 343135                 | 415 | ANSWERED
            Huffman, short codes       | 000004 01 05 00000003 48 82 1003                   | 201 | ANSWERED
            Huffman, long codes        | 000005 01 05 00000003 4e 83 6c0cff                 | 503 | ANSWERED
            name spelled out           | 00000d 01 05 00000003 00 07 3a737461747573 03 333032 | 302 | ANSWERED
            after a new table size     | 000004 01 05 00000003 3fe11f 88                    | 200 | ANSWERED
            with padding and priority  | 000009 01 2d 00000003 02 0000000010 89 0000        | 204 | ANSWERED
            after an interim response  | 000005 01 04 00000003 0803313033 000001 01 05 00000003 8e | 500 | ANSWERED
            a reset                    | 000004 03 00 00000003 00000002                     | 0   | RESET
            a refused stream           | 000004 03 00 00000003 00000007                     | 503 | ANSWERED
            not a status               | 000001 01 05 00000003 82                           | 0   | NO_ANSWER
            cut short                  | 000002 01 05 00000003 0803                         | 0   | NO_ANSWER
            """)
    void readsAStatusInEveryEncoding(String encoding, String frames, int status, Outcome outcome) throws IOException {
        int port = unusedPort().orElseThrow();
        try (FakeApp app = new FakeApp(port)) {
            CompletableFuture<ProbeResult> result = PROBER.probe(
                    LoopbackPorts.address(port), ReadinessRule.of(h2c()).probe(port), Duration.ofSeconds(30));
            reply(app, SETTINGS + frames);

            assertThat(result.join())
                    .as(encoding)
                    .extracting(ProbeResult::status, ProbeResult::outcome)
                    .containsExactly(status, outcome);
        }
    }

    @Test
    void aResetStreamIsReadyButHttp1AndGoingAwayAreNot() throws IOException {
        try (FakeApp app = startWithFakeApp(h2c())) {
            reply(app, HexFormat.of().formatHex("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(ISO_8859_1)));
            reply(app, SETTINGS + "000008 07 00 00000000 00000000 00000000");
            assertThat(reply(app, SETTINGS + "000005 01 05 00000003 0803353033"))
                    .startsWith("PRI * HTTP/2.0")
                    .contains("web.localhost", "Wakeline-Probe");
            assertThat(web().ready()).isZero();

            reply(app, SETTINGS + "000004 03 00 00000003 00000002");
            ready();
        }
    }

    @Test
    void aReadyPathMustSucceed() throws IOException {
        String path = "/" + "x".repeat(299);
        try (FakeApp app = startWithFakeApp(h2c().with(Keys.READY_PATH, Optional.of(path)))) {
            assertThat(reply(app, SETTINGS + "000001 01 05 00000003 8d")).contains("\u007f\u00ad\u0001" + path);
            reply(app, SETTINGS + "000004 03 00 00000003 00000002");
            assertThat(web().ready()).isZero();

            reply(app, SETTINGS + "000001 01 05 00000003 88");
            ready();
        }
    }

    @Test
    void aGrpcHealthCheckMustSayServing() throws IOException {
        String head = SETTINGS + "000001 01 04 00000003 88";
        try (FakeApp app = startWithFakeApp(h2c().with(Keys.READY_PATH, Optional.of("/grpc.health.v1.Health/Check")))) {
            assertThat(reply(app, SETTINGS + "000001 01 05 00000003 88")).contains(METHOD_POST, "application/grpc");
            reply(app, head + "000007 00 01 00000003 00000000020802");
            assertThat(web().ready()).isZero();

            reply(app, head + "000005 00 00 00000003 0000000002 000002 00 01 00000003 0801");
            ready();
        }
    }

    private Settings h2c() {
        return idle().with(Keys.PROTOCOL, Protocol.H2C);
    }

    /** Answers the next probe, and returns all that it sent. */
    private static String reply(FakeApp app, String hex) throws IOException {
        try (Socket socket = app.accept()) {
            socket.getOutputStream().write(bytes(hex));
            return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
        }
    }

    private static byte[] bytes(String hex) {
        return HexFormat.of().parseHex(hex.replace(" ", ""));
    }
}
