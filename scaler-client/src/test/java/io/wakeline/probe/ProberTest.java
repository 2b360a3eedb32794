package io.wakeline.probe;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.probe.ProbeResult.Outcome;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class ProberTest {
    private static final Prober PROBER = new Prober();
    private static final Duration LONG = Duration.ofMinutes(5);

    private final ServerSocket app = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());

    ProberTest() throws IOException {
        app.setSoTimeout(30_000);
    }

    @AfterEach
    void close() throws IOException {
        app.close();
    }

    static Stream<Arguments> answers() {
        return Stream.of(
                Arguments.of("HTTP/1.1 204 X\r\n\r\n", Outcome.ANSWERED, 204),
                Arguments.of("HTTP/1.0 200\n\n", Outcome.ANSWERED, 200),
                Arguments.of("HTTP/1.1 101 X\r\nUpgrade: x\r\n\r\n", Outcome.ANSWERED, 101),
                Arguments.of(
                        "HTTP/1.1 102 X\r\n\r\nHTTP/1.1 100 X\r\n\r\nHTTP/1.1 404 X\r\n\r\n", Outcome.ANSWERED, 404),
                Arguments.of("HTTP/1.1 200 X\r\nb@d: 1\r\n\r\n", Outcome.MALFORMED, 200),
                Arguments.of("HTTP/1.1 200 X\r\nCut: off", Outcome.MALFORMED, 200),
                Arguments.of("HTTP/1.1 200 X\r\nA: " + "x".repeat(70_000) + "\r\n\r\n", Outcome.MALFORMED, 200),
                Arguments.of("HTTP/1.1 103 X\r\n\r\n", Outcome.NO_ANSWER, 0),
                Arguments.of("RTSP/1.0 200 OK\r\n\r\n", Outcome.NO_ANSWER, 0),
                Arguments.of("x".repeat(70_000), Outcome.NO_ANSWER, 0),
                Arguments.of("", Outcome.NO_ANSWER, 0));
    }

    @ParameterizedTest(name = "{index}: {1} {2}")
    @MethodSource("answers")
    void theResultSaysHowFarTheAnswerGot(String answer, Outcome outcome, int status) throws IOException {
        CompletableFuture<ProbeResult> result = probe(Probe.Kind.HTTP);
        try (Socket socket = accept()) {
            socket.getOutputStream().write(answer.getBytes(US_ASCII));
            socket.shutdownOutput();

            assertThat(result.join())
                    .extracting(ProbeResult::outcome, ProbeResult::status)
                    .containsExactly(outcome, status);
        }
    }

    @Test
    void theBodyIsDrainedAfterTheResultAndThenTheConnectionIsClosed() throws IOException {
        CompletableFuture<ProbeResult> result = probe(Probe.Kind.HTTP);
        try (Socket socket = accept()) {
            socket.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(US_ASCII));
            assertThat(result.join().status()).isEqualTo(200);
            socket.getOutputStream().write(new byte[100_000]);

            assertThat(new String(socket.getInputStream().readAllBytes(), US_ASCII))
                    .isEqualTo("GET /up HTTP/1.1\r\nHost: app\r\nConnection: close\r\n\r\n");
        }
    }

    @ParameterizedTest
    @EnumSource(names = "TCP", mode = EnumSource.Mode.EXCLUDE)
    void cancellingClosesTheConnection(Probe.Kind kind) throws IOException {
        CompletableFuture<ProbeResult> result = probe(kind);
        try (Socket socket = accept()) {
            assertThat(socket.getInputStream().read()).isNotNegative();
            result.cancel(false);

            assertThat(socket.getInputStream().readAllBytes()).isNotEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"billing, true", "my_app.test, false", "10.1.2.3, false", "fe80::1234, false"})
    void aValidServerNameIsInTheHandshake(String name, boolean sent) throws IOException {
        Probe probe = new Probe(Probe.Kind.HTTPS, "/", List.of(), false).withServerName(name);
        CompletableFuture<ProbeResult> result =
                PROBER.probe((InetSocketAddress) app.getLocalSocketAddress(), probe, LONG);
        try (Socket socket = accept()) {
            assertThat(socket.getInputStream().read()).isNotNegative();
            result.cancel(false);

            assertThat(new String(socket.getInputStream().readAllBytes(), US_ASCII).contains(name))
                    .isEqualTo(sent);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aClosedPortIsRefused(Probe.Kind kind) throws IOException {
        try (Socket closed = new Socket()) {
            closed.bind(new InetSocketAddress(app.getInetAddress(), 0));
            Probe probe = new Probe(kind, "/", List.of(), false);

            assertThat(PROBER.probe((InetSocketAddress) closed.getLocalSocketAddress(), probe, LONG)
                            .join()
                            .outcome())
                    .isEqualTo(Outcome.REFUSED);
        }
    }

    private CompletableFuture<ProbeResult> probe(Probe.Kind kind) {
        Probe probe = new Probe(kind, "/up", List.of(Map.entry("Host", "app")), true);
        return PROBER.probe((InetSocketAddress) app.getLocalSocketAddress(), probe, LONG);
    }

    private Socket accept() throws IOException {
        Socket socket = app.accept();
        socket.setSoTimeout(30_000);
        return socket;
    }
}
