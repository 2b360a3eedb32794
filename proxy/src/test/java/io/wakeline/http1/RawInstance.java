package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.e2e.Message;
import io.wakeline.e2e.Waits;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An instance's port. The test accepts its connections and speaks for the app. */
final class RawInstance implements AutoCloseable {
    private final List<RawConnection> accepted = new CopyOnWriteArrayList<>();
    private final InetSocketAddress address;
    private volatile ServerSocket server;

    private final int backlog;

    RawInstance(InetAddress host) throws IOException {
        this(host, 1024);
    }

    RawInstance(InetAddress host, int backlog) throws IOException {
        this.backlog = backlog;
        server = listen(new InetSocketAddress(host, 0));
        address = (InetSocketAddress) server.getLocalSocketAddress();
    }

    private ServerSocket listen(InetSocketAddress address) throws IOException {
        ServerSocket server = new ServerSocket();
        server.bind(address, backlog);
        server.setSoTimeout((int) Waits.LIMIT.toMillis());
        return server;
    }

    InetSocketAddress address() {
        return address;
    }

    /** The next connection that carries a request. Probes, and openings that the proxy gave up, carry none. */
    RawConnection accept() throws IOException {
        while (true) {
            RawConnection end = acceptAny();
            if (end.awaitByte()) {
                return end;
            }
            end.close();
        }
    }

    RawConnection acceptAny() throws IOException {
        RawConnection end = new RawConnection(server.accept());
        accepted.add(end);
        return end;
    }

    /** Accepts a connection, and reads the head of its first request. */
    RawConnection acceptRequest() throws IOException {
        RawConnection end = accept();
        Message head = end.head();
        // Another program's probe can find a port that was just reused. Answering it would look like a hang.
        assertThat(head.header("X-Forwarded-For"))
                .as("%s came through the proxy", head)
                .isNotNull();
        return end;
    }

    /** Asserts that no connection waits. One that was opened before the client's answer would be queued by now. */
    void expectNoConnection() throws IOException {
        server.setSoTimeout(10);
        assertThatThrownBy(this::accept).isInstanceOf(SocketTimeoutException.class);
        server.setSoTimeout((int) Waits.LIMIT.toMillis());
    }

    /** Plays a keep-alive app that serves this many connections at a time, each until it closes. */
    List<Message> serveWith(int threads) {
        List<Message> seen = new CopyOnWriteArrayList<>();
        for (int i = 0; i < threads; i++) {
            RawConnection.inBackground(() -> {
                while (true) {
                    serveAll(accept(), seen);
                }
            });
        }
        return seen;
    }

    private static void serveAll(RawConnection connection, List<Message> seen) {
        try (connection) {
            while (true) {
                seen.add(connection.message());
                connection.send(RawConnection.OK);
            }
        } catch (IOException ended) {
            // This is how every connection ends.
        }
    }

    void refuse() throws IOException {
        server.close();
    }

    void listenAgain() throws IOException {
        server = listen(address);
    }

    @Override
    public void close() throws IOException {
        server.close();
        for (RawConnection end : accepted) {
            end.close();
        }
    }
}
