package io.wakeline.platform.kubernetes.api;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.vertx.core.Context;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The API server's connection breaks at each point of a call. The caller hears of it, and the libraries add no error. */
class LostConnectionTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final String HALF_AN_ANSWER = "HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n{";

    private final List<String> errors = new CopyOnWriteArrayList<>();
    private final Handler log = new Handler() {
        @Override
        public void publish(LogRecord event) {
            if (event.getThrown() != null || event.getLevel().equals(Level.SEVERE)) {
                errors.add(event.getLoggerName() + ": " + event.getMessage() + ": " + event.getThrown());
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };
    private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    private final Context loop = vertx.getOrCreateContext();
    private ServerSocket server;
    private ApiClient api;

    @BeforeEach
    void start() throws IOException {
        Logger.getLogger("").addHandler(log);
        server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        server.setSoTimeout((int) TIMEOUT.toMillis());
        connect("http");
    }

    private void connect(String scheme) {
        Config config = Config.empty();
        config.setMasterUrl(scheme + "://127.0.0.1:" + server.getLocalPort() + "/");
        api = new ApiClient(vertx, config);
    }

    @AfterEach
    void stop() throws IOException {
        Logger.getLogger("").removeHandler(log);
        api.close();
        vertx.close().await();
        server.close();
    }

    @Test
    void whileTheRequestIsBeingWritten() throws IOException {
        // More than the sockets' buffers take, so the write fails, and then the wait for an answer.
        CompletionStage<ApiClient.Reply> call = api.replace("/lease", new JsonObject().put("x", "x".repeat(16 << 20)));
        Socket connection = server.accept();
        readHead(connection);

        reset(connection);

        expectBroken(call);
        assertThat(logged()).isEmpty();
    }

    @Test
    void beforeTheAnswer() throws IOException {
        CompletionStage<ApiClient.Reply> call = api.get("/lease");
        Socket connection = server.accept();
        readHead(connection);

        reset(connection);

        expectBroken(call);
        assertThat(logged()).isEmpty();
    }

    @Test
    void inTheMiddleOfTheAnswer() throws IOException {
        CompletionStage<ApiClient.Reply> call = api.get("/lease");
        try (Socket connection = server.accept()) {
            readHead(connection);
            write(connection, HALF_AN_ANSWER);
        }

        expectBroken(call);
        assertThat(logged()).isEmpty();
    }

    /** As when an informer is stopped while it lists. */
    @Test
    void becauseAnAnswerIsAbandoned() throws IOException {
        HttpClient http = api.client().getHttpClient();
        var call = http.consumeBytes(
                http.newHttpRequestBuilder().url(api.client().getMasterUrl()).build(), (bytes, body) -> {});
        try (Socket connection = server.accept()) {
            readHead(connection);
            write(connection, HALF_AN_ANSWER);

            call.join().body().cancel();

            assertThat(connection.getInputStream().read()).isEqualTo(-1);
        }
        assertThat(logged()).isEmpty();
    }

    @Test
    void inTheHandshakeOfTls() throws IOException {
        api.close();
        connect("https");
        CompletionStage<ApiClient.Reply> call = api.get("/lease");
        Socket connection = server.accept();
        assertThat(connection.getInputStream().read()).isNotNegative();

        reset(connection);

        expectBroken(call);
        assertThat(logged()).isEmpty();
    }

    @Test
    void inTheHandshakeOfAWatch() throws IOException {
        CompletableFuture<Watch> opening = watchPods();
        Socket connection = server.accept();
        readHead(connection);

        reset(connection);

        try (Socket plain = server.accept()) {
            assertThat(readHead(plain)).contains("watch=true").doesNotContainIgnoringCase("websocket");
            opening.join().close();
        }
        assertThat(logged()).isEmpty();
    }

    @Test
    void justBeforeAWatchIsClosed() throws Exception {
        CompletableFuture<Watch> opening = watchPods();
        Socket connection = server.accept();
        acceptWebSocket(connection);
        Watch watch = opening.join();

        onTheLoop(
                () -> { // So that the reset is first noticed by the write.
                    reset(connection);
                    watch.close();
                });

        assertThat(logged()).isEmpty();
    }

    @Test
    void anyOtherFaultOnTheEventLoopIsStillLogged() {
        loop.runOnContext(now -> {
            Promise<Void> promise = Promise.promise();
            promise.fail("first");
            promise.fail("second");
        });

        assertThat(logged()).singleElement().asString().contains("IllegalStateException");
    }

    private CompletableFuture<Watch> watchPods() {
        return CompletableFuture.supplyAsync(() -> api.client()
                .pods()
                .inAnyNamespace()
                .watch(new Watcher<Pod>() {
                    @Override
                    public void eventReceived(Action action, Pod pod) {}

                    @Override
                    public void onClose(WatcherException cause) {}
                }));
    }

    /** And not the timeout that would follow if the break went unnoticed. */
    private static void expectBroken(CompletionStage<ApiClient.Reply> call) {
        assertThat(call)
                .failsWithin(TIMEOUT)
                .withThrowableThat()
                .havingRootCause()
                .isInstanceOfAny(IOException.class, HttpClosedException.class);
    }

    /** What was logged by the time that Vert.x has stopped, and so has nothing more to say. */
    private List<String> logged() {
        onTheLoop(() -> {});
        api.close();
        vertx.close().await();
        return errors;
    }

    private void onTheLoop(Runnable work) {
        CompletableFuture.runAsync(work, task -> loop.runOnContext(now -> task.run()))
                .join();
    }

    private static void acceptWebSocket(Socket connection) throws Exception {
        String key = readHead(connection).replaceFirst("(?is).*sec-websocket-key: (\\S+).*", "$1");
        byte[] proof = MessageDigest.getInstance("SHA-1") // RFC 6455, 4.2.2
                .digest((key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11").getBytes(US_ASCII));
        write(
                connection,
                "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                        + "Sec-WebSocket-Accept: " + Base64.getEncoder().encodeToString(proof) + "\r\n\r\n");
    }

    private static String readHead(Socket connection) throws IOException {
        connection.setSoTimeout((int) TIMEOUT.toMillis());
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            int next = connection.getInputStream().read();
            assertThat(next).as("a byte after %s", head).isNotNegative();
            head.append((char) next);
        }
        return head.toString();
    }

    private static void write(Socket connection, String text) throws IOException {
        connection.getOutputStream().write(text.getBytes(US_ASCII));
    }

    private static void reset(Socket connection) {
        try (connection) {
            connection.setSoLinger(true, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
