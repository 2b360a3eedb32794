package io.wakeline.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2FrameTypes;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;

/** Small messages take short cuts past Netty, which must not show. */
@Execution(CONCURRENT)
@Tag("slow")
class SmallMessagesIT {
    /** One loop, so that all connections share its buffers. */
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline("--threads", "1");

    private static final int WINDOW = Http2CodecUtil.DEFAULT_WINDOW_SIZE;

    private final List<String> responses = new CopyOnWriteArrayList<>(List.of(ok(0)));

    @AutoClose
    private ServerSocket app;

    private String host;

    @BeforeEach
    void startTheApp() throws IOException {
        app = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        new Thread(this::accept).start();
        host = wakeline.awakeAppOn(app.getLocalPort(), "app-" + app.getLocalPort())
                .host();
    }

    /** A second blank after a colon leaves the response to Netty's parser, and so to its HTTP/2 encoder. */
    @Test
    void http2GetsTheSameResponseAsFromNettysEncoder() throws Exception {
        Random random = new Random(1);
        int[] sizes = {0, 1, 126, 127, 128, 254, 255, 256, 3_000, 8_100, 9_000};
        try (Http2RawConnection connection =
                Http2RawConnection.connect(wakeline.running().port())) {
            for (int round = 0; round < 300; round++) {
                String method = random.nextInt(5) == 0 ? "HEAD" : "GET";
                int status = List.of(200, 200, 201, 304, 404, 599).get(random.nextInt(6));
                StringBuilder fields = new StringBuilder();
                for (int left = random.nextInt(4); left > 0; left--) {
                    fields.append(List.of(
                                    "Set-Cookie",
                                    "ETag",
                                    "Keep-Alive",
                                    "Host",
                                    "Upgrade",
                                    "TE",
                                    "N".repeat(127),
                                    "n".repeat(260))
                            .get(random.nextInt(8)));
                    fields.append(": ")
                            .append("V".repeat(sizes[random.nextInt(sizes.length - 1)]))
                            .append("\r\n");
                }
                int size = sizes[random.nextInt(sizes.length)];
                String body = method.equals("HEAD") || status == 304 ? "" : "b".repeat(size);
                String response =
                        "HTTP/1.1 " + status + " Any\r\n" + fields + "Content-Length:%s" + size + "\r\n\r\n" + body;

                Message fast = fetch(connection, method, response.formatted(" "));

                assertThat(fast).isEqualTo(fetch(connection, method, response.formatted("  ")));
                assertThat(List.of(fast.status(), fast.body())).containsExactly(status, body);
            }
        }
    }

    @Test
    void http2ResponsesStayWithinTheConnectionsWindow() throws Exception {
        try (Socket client = http2(Map.of())) {
            DataInputStream in = new DataInputStream(client.getInputStream());
            String target = target(ok(5_000));
            int received = 0;
            for (int id = 1; received < WINDOW; id += 2) {
                ask(client, id, target);
                received += next(in, Http2FrameTypes.DATA).payload().remaining();
            }
            assertThat(received).isEqualTo(WINDOW);

            write(
                    client,
                    Http2Frame.numbers(Http2FrameTypes.WINDOW_UPDATE, 0, 10_000).wire());
            assertThat(next(in, Http2FrameTypes.DATA).payload().remaining()).isEqualTo(5_000 - WINDOW % 5_000);
        }
    }

    @Test
    void anHttp2ResponseStaysWithinItsStreamsWindow() throws Exception {
        try (Socket client = http2(Map.of(Http2CodecUtil.SETTINGS_INITIAL_WINDOW_SIZE, 10))) {
            ask(client, 1, target(ok(11)));
            assertThat(next(new DataInputStream(client.getInputStream()), Http2FrameTypes.DATA)
                            .text())
                    .hasSize(10);
        }
    }

    /** RFC 7541, 4.2 and 6.3. */
    @Test
    void aSmallerHeaderTableIsConfirmedByTheNextHead() throws Exception {
        try (Socket client = http2(Map.of(Http2CodecUtil.SETTINGS_HEADER_TABLE_SIZE, 0))) {
            ask(client, 1, target(ok(1)));
            assertThat(next(new DataInputStream(client.getInputStream()), Http2FrameTypes.HEADERS)
                            .payload()
                            .get())
                    .isEqualTo((byte) 0x20);
        }
    }

    @Test
    void halfAHeadIsNotOverwrittenByOtherConnections() throws Exception {
        try (Socket slow = connect()) {
            String request = "GET " + target(ok(7)) + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n";
            String other = target(ok(3_000));
            for (int at = 0; at < request.length(); at++) {
                write(slow, request.substring(at, at + 1));
                assertThat(wakeline.running().get(host, other).body()).hasSize(3_000);
            }
            assertThat(new String(slow.getInputStream().readAllBytes(), ISO_8859_1))
                    .startsWith("HTTP/1.1 200 OK")
                    .endsWith("\r\n\r\nbbbbbbb");
        }
    }

    private static String ok(int size) {
        return "HTTP/1.1 200 OK\r\nContent-Length: " + size + "\r\n\r\n" + "b".repeat(size);
    }

    /** The path at which the app gives these bytes, in one write. */
    private String target(String response) {
        responses.add(response);
        return "/" + (responses.size() - 1);
    }

    private Message fetch(Http2RawConnection connection, String method, String response) {
        Http2Stream stream = connection.stream(host).sendHeadOnly(method + " " + target(response));
        Message head = stream.head();
        return new Message(head.firstLine(), head.fields(), stream.rest().body());
    }

    private static Socket connect() throws IOException {
        Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), wakeline.running().port());
        socket.setTcpNoDelay(true);
        socket.setSoTimeout((int) Waits.LIMIT.toMillis());
        return socket;
    }

    private static Socket http2(Map<Character, Integer> settings) throws IOException {
        Socket socket = connect();
        write(socket, Http2Frame.PREFACE + Http2Frame.settings(settings).wire());
        return socket;
    }

    private void ask(Socket client, int id, String target) throws IOException {
        write(
                client,
                Http2Frame.headers(id, true, Http2Stream.fields(host, "GET " + target))
                        .get(0)
                        .wire());
    }

    private static Http2Frame next(DataInputStream in, int type) throws IOException {
        Http2Frame frame = Http2Frame.read(in);
        return frame.type() == type ? frame : next(in, type);
    }

    private static void write(Socket socket, String bytes) throws IOException {
        socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = app.accept();
                new Thread(() -> serve(socket)).start();
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            InputStream in = new BufferedInputStream(socket.getInputStream());
            while (true) {
                String path = Message.readHead(in).firstLine().split(" ", -1)[1];
                write(socket, responses.get(Integer.parseInt("0" + path.substring(1))));
            }
        } catch (IOException closed) {
            // This is how every connection ends.
        }
    }
}
