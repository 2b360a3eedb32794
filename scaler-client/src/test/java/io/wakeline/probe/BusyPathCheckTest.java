package io.wakeline.probe;

import static io.wakeline.app.BusyAnswer.IDLE;
import static io.wakeline.app.BusyAnswer.busy;
import static io.wakeline.app.BusyAnswer.unknown;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpVersion;
import io.wakeline.app.AppId;
import io.wakeline.app.BusyAnswer;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Protocol;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class BusyPathCheckTest {
    private static final Prober PROBER = new Prober();
    private static final Settings SETTINGS = Settings.DEFAULTS
            .with(Keys.BUSY_PATH, Optional.of("/busy"))
            .with(Keys.HOSTS, List.of("*.a.test", "b.test"));
    private static final String OK = "HTTP/1.1 200 OK\r\n";
    private static final String CHUNKED = OK + "Transfer-Encoding: chunked\r\n\r\n";
    private static final BusyAnswer BUSY = busy("GET /busy answers 200");
    private static final BusyAnswer CUT = unknown("GET /busy is cut off, or is not answered in the app's protocol");
    private static final BusyAnswer MALFORMED = unknown("GET /busy gets a malformed answer");

    private final ServerSocket app = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());

    BusyPathCheckTest() throws IOException {
        app.setSoTimeout(30_000);
    }

    @AfterEach
    void close() throws IOException {
        app.close();
    }

    static Stream<Arguments> answers() {
        return Stream.of(
                Arguments.of("HTTP/1.1 204 X\r\n\r\n", IDLE),
                Arguments.of(OK + "Content-Length: 1\r\n\r\n0", IDLE),
                Arguments.of(OK + "\r\n \tfalse\r\n", IDLE),
                Arguments.of("HTTP/1.1 103 X\r\n\r\n" + CHUNKED + "2\r\nfa\r\n3\r\nlse\r\n0\r\n\r\n", IDLE),
                Arguments.of(CHUNKED + "1\r\n0\r\n2\r\n.5\r\n0\r\n\r\n", BUSY),
                Arguments.of(OK + "Content-Length: 0\r\n\r\n", BUSY),
                Arguments.of(OK + "\r\ntrue", BUSY),
                Arguments.of(
                        OK + "Content-Length: 999999999\r\n\r\n0" + " ".repeat(BusyPathCheck.MAX_BODY_BYTES), BUSY),
                Arguments.of(OK + "Content-Length: 3\r\n\r\n0", CUT),
                Arguments.of(CHUNKED + "1\r\n0\r\n", CUT),
                Arguments.of(CHUNKED + "1\r\n0\r\nzz\r\n", MALFORMED),
                Arguments.of("HTTP/1.1 204 X\r\nCut: off", MALFORMED),
                Arguments.of("HTTP/1.1 202 X\r\n\r\n0", unknown("GET /busy answers 202")),
                Arguments.of("HTTP/1.1 302 X\r\nLocation: /\r\n\r\n", unknown("GET /busy answers 302")),
                Arguments.of("", CUT));
    }

    @ParameterizedTest(name = "{index}: {1}")
    @MethodSource("answers")
    void onlyAWholeIdleAnswerIsIdle(String response, BusyAnswer expected) throws IOException {
        CompletableFuture<BusyAnswer> answer = ask(SETTINGS);
        try (Socket socket = app.accept()) {
            socket.getOutputStream().write(response.getBytes(US_ASCII));
            socket.shutdownOutput();

            assertThat(answer.join()).isEqualTo(expected);
            assertThat(new String(socket.getInputStream().readAllBytes(), US_ASCII))
                    .startsWith("GET /busy HTTP/1.1\r\nHost: b.test\r\n");
        }
    }

    @Test
    void anH2cAppIsAskedInHttp2() {
        Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
        try {
            int port = vertx.createHttpServer()
                    .requestHandler(
                            request -> request.response().end(request.version() == HttpVersion.HTTP_2 ? "0" : "1"))
                    .listen(0, "127.0.0.1")
                    .await()
                    .actualPort();
            Settings h2c = SETTINGS.with(Keys.PROTOCOL, Protocol.H2C);

            assertThat(BusyPathCheck.ask(
                                    PROBER,
                                    new InetSocketAddress(InetAddress.getLoopbackAddress(), port),
                                    revision(h2c))
                            .join())
                    .isEqualTo(IDLE);
        } finally {
            vertx.close().await();
        }
    }

    @ParameterizedTest
    @CsvSource({"inner.test, inner.test", ", api.shop.svc"})
    void anHttpsAppIsAskedForTheNameThatRequestsUse(String tlsName, String sent) throws IOException {
        CompletableFuture<BusyAnswer> answer = ask(SETTINGS.with(Keys.PROTOCOL, Protocol.HTTPS)
                .with(Keys.HOSTS, List.of())
                .with(Keys.TLS_NAME, Optional.ofNullable(tlsName)));
        try (Socket socket = app.accept()) {
            socket.shutdownOutput();

            assertThat(answer.join()).isEqualTo(CUT);
            assertThat(new String(socket.getInputStream().readAllBytes(), US_ASCII))
                    .contains(sent)
                    .doesNotContain("GET /busy");
        }
    }

    private CompletableFuture<BusyAnswer> ask(Settings settings) {
        return BusyPathCheck.ask(PROBER, (InetSocketAddress) app.getLocalSocketAddress(), revision(settings));
    }

    private static Revision revision(Settings settings) {
        return new Revision(new RevisionId(new AppId("shop", "api"), "api"), settings);
    }
}
