package io.wakeline.e2e;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.settings.value.Protocol;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/**
 * A test's stand-in for an app's instance, on a loopback port. The app starts asleep, and wakes through a real
 * readiness probe, which is answered here. Every other request waits in {@link #next}.
 */
final class FakeInstance implements AutoCloseable {
    private final ServerSocket server = new ServerSocket(0, 4096, InetAddress.getLoopbackAddress());
    private final BlockingQueue<RawExchange> requests = new LinkedBlockingQueue<>();
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final Map<Character, Integer> settings = new ConcurrentHashMap<>();
    private final Protocol protocol;
    private App app;
    private volatile boolean ready = true;
    private volatile boolean responsive = true;
    private volatile boolean awake;

    /** For a test that writes its own config file, with the {@link #declaration}. */
    FakeInstance(Protocol protocol) throws IOException {
        this.protocol = protocol;
        inBackground(this::accept);
    }

    FakeInstance(SharedWakeline wakeline, String name, Protocol protocol, String... more) throws IOException {
        this(protocol);
        app = wakeline.app(name, Stream.concat(declaration(), Stream.of(more)).toArray(String[]::new));
    }

    Stream<String> declaration() {
        return Stream.of(
                "port: " + server.getLocalPort(), "command: true", "stop-command: true", "protocol: " + protocol);
    }

    App app() {
        return app;
    }

    String host() {
        return app.host();
    }

    /** While false, probes are told "not yet", so requests are held. */
    void ready(boolean now) {
        ready = now;
    }

    /** While false, connections after the probe that passed are accepted and then hear nothing. */
    void responsive(boolean now) {
        responsive = now;
    }

    /** An HTTP/2 setting for connections from now on. */
    void announce(char setting, int value) {
        settings.put(setting, value);
    }

    RawExchange next() throws InterruptedException {
        RawExchange request = requests.poll(Waits.LIMIT.toSeconds(), SECONDS);
        assertThat(request).as("the next request at the app").isNotNull();
        return request;
    }

    Http2Stream nextStream() throws InterruptedException {
        return (Http2Stream) next();
    }

    /** Answers the next request with an empty 200, and returns its head. */
    Message serve() throws InterruptedException {
        RawExchange request = next();
        Message head = request.head();
        request.rest();
        request.sendHeadOnly("200", "content-length: 0");
        return head;
    }

    /** Takes the requests that have arrived so far. */
    List<RawExchange> arrived() {
        List<RawExchange> all = new ArrayList<>();
        requests.drainTo(all);
        return all;
    }

    @Override
    public void close() throws IOException {
        server.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private interface Io {
        void run() throws IOException;
    }

    private static void inBackground(Io io) {
        Thread thread = new Thread(() -> {
            try {
                io.run();
            } catch (IOException | UncheckedIOException closed) {
                // The socket was closed, by either side, and brings no more requests.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private void accept() throws IOException {
        while (true) {
            Socket socket = server.accept();
            sockets.add(socket);
            if (responsive || !awake) {
                inBackground(() -> serveConnection(socket));
            }
        }
    }

    private void serveConnection(Socket socket) throws IOException {
        if (protocol == Protocol.H2C) {
            Http2RawConnection.accept(socket, settings, stream -> dispatch(stream, stream.isProbe()));
        } else {
            Http1RawExchange exchange = new Http1RawExchange(socket, "");
            dispatch(exchange, exchange.isProbe());
        }
    }

    private void dispatch(RawExchange request, boolean probe) {
        if (!probe) {
            requests.add(request);
            return;
        }
        request.head();
        awake = ready;
        request.sendHeadOnly(awake ? "200" : "503", "content-length: 0");
        if (protocol == Protocol.HTTP1) {
            request.close();
        }
    }
}
