package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.wakeline.tls.TestPair;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How TLS connections end, and that a slow side slows the other. The test plays the app on a socket of its own. */
@Execution(CONCURRENT)
@Tag("slow")
class TlsStreamsIT {
    private static final int PIECE = 1 << 16;

    /** Several times what the kernel buffers on two connections. */
    private static final long LARGE = 96L << 20;

    @RegisterExtension
    static final SecureWakeline wakeline = new SecureWakeline();

    private static final AtomicInteger apps = new AtomicInteger();
    private static TestPair pair;

    private final BlockingQueue<Socket> arrivals = new LinkedBlockingQueue<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private ServerSocket server;
    private App app;
    private TlsClient client;
    private Socket instance;

    @BeforeAll
    static void addCertificate() throws Exception {
        pair = TestPair.ec("localhost").write(wakeline.certificates(), "default");
        wakeline.awaitServing("", pair);
    }

    @BeforeEach
    void startApp() throws IOException {
        server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        threads.submit(() -> {
            while (true) {
                Socket socket = server.accept();
                threads.submit(() -> serveConnection(socket));
            }
        });
        app = wakeline.shared().awakeAppOn(server.getLocalPort(), "played" + apps.incrementAndGet());
    }

    @AfterEach
    void closeSockets() throws IOException {
        server.close();
        threads.shutdownNow();
        client.close();
        instance.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void aWholeBodyEndsWithCloseNotify(String version) throws Exception {
        request(version, "GET /x HTTP/1.0", "");
        reply("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n");
        assertThat(client.response().body()).isEqualTo("ok");
        assertThat(client.endsWithCloseNotify()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void aCutBodyDoesNot(String version) throws Exception {
        request(version, "GET /x HTTP/1.0", "");
        reply("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n");
        assertThat(client.head().status()).isEqualTo(200);
        instance.close();
        assertThat(client.endsWithCloseNotify()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void aClientThatSendsCloseNotifyAndLeavesFreesItsPlace(String version) throws Exception {
        request(version, "GET /x HTTP/1.1", "");
        client.socket().shutdownOutput();
        client.close();
        app.awaitOutcomes("client-left", 1);
    }

    @Test
    void aTunnelPassesTheClientsEndAndGoesOn() throws Exception {
        tunnel();
        client.send("ping").socket().shutdownOutput();
        assertThat(instance.getInputStream().readAllBytes())
                .asString(ISO_8859_1)
                .isEqualTo("ping");
        reply("pong");
        instance.close();
        assertThat(client.socket().getInputStream().readAllBytes())
                .asString(ISO_8859_1)
                .isEqualTo("pong");
        assertThat(client.endsWithCloseNotify()).isTrue();
    }

    @Test
    void aTunnelPassesTheAppsEndAndGoesOn() throws Exception {
        tunnel();
        instance.shutdownOutput();
        assertThat(client.endsWithCloseNotify()).isTrue();
        client.send("late").socket().shutdownOutput();
        assertThat(instance.getInputStream().readAllBytes())
                .asString(ISO_8859_1)
                .isEqualTo("late");
    }

    @Test
    void aClientThatDoesNotReadStallsTheApp() throws Exception {
        request("TLSv1.3", "GET /x HTTP/1.1", "");
        reply("HTTP/1.1 200 OK\r\nContent-Length: " + LARGE + "\r\n\r\n");
        client.head();
        assertStallsThenArrives(instance.getOutputStream(), client.socket().getInputStream());
    }

    @Test
    void anAppThatDoesNotReadStallsTheClient() throws Exception {
        request("TLSv1.3", "PUT /x HTTP/1.1", "Content-Length: " + LARGE + "\r\n");
        assertStallsThenArrives(client.socket().getOutputStream(), instance.getInputStream());
    }

    private void assertStallsThenArrives(OutputStream out, InputStream in) {
        AtomicLong written = new AtomicLong();
        threads.submit(() -> {
            do {
                out.write(new byte[PIECE]);
            } while (written.addAndGet(PIECE) < LARGE);
            return null;
        });
        AtomicLong before = new AtomicLong(-1);
        await().during(Duration.ofSeconds(1)).until(() -> before.getAndSet(written.get()) == written.get());
        long stalledAt = written.get();
        assertThat(stalledAt).isLessThan(LARGE / 2);
        // More than was buffered, so the flow has resumed.
        assertThat(threads.submit(() -> in.readNBytes((int) stalledAt + 2 * PIECE).length))
                .succeedsWithin(Waits.LIMIT)
                .isEqualTo((int) stalledAt + 2 * PIECE);
    }

    private void tunnel() throws Exception {
        String upgrade = "Connection: Upgrade\r\nUpgrade: echo\r\n";
        request("TLSv1.3", "GET /x HTTP/1.1", upgrade);
        reply("HTTP/1.1 101 Switching Protocols\r\n" + upgrade + "\r\n");
        assertThat(client.head().status()).isEqualTo(101);
    }

    private void request(String version, String line, String fields) throws Exception {
        client = new TlsClient(wakeline.port(), "", offer -> offer.setProtocols(new String[] {version}), pair);
        client.send(line + "\r\nHost: " + app.host() + "\r\n" + fields + "\r\n");
        instance = Objects.requireNonNull(arrivals.poll(Waits.LIMIT.toSeconds(), TimeUnit.SECONDS));
    }

    private void reply(String text) throws IOException {
        instance.getOutputStream().write(text.getBytes(ISO_8859_1));
    }

    /** Answers a readiness probe, and hands any other request to the test. */
    private boolean serveConnection(Socket socket) throws IOException {
        socket.setSoTimeout((int) Waits.LIMIT.toMillis());
        if (!Message.readHead(socket.getInputStream()).firstLine().startsWith("GET / ")) {
            return arrivals.add(socket);
        }
        try (socket) {
            socket.getOutputStream()
                    .write("HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".getBytes(ISO_8859_1));
            return false;
        }
    }
}
