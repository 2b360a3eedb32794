package io.wakeline.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;

/**
 * One connection on a raw socket. It never retries, repairs or normalises, and sending is apart from reading, so one
 * thread can keep thousands of requests open.
 */
final class Client implements AutoCloseable {
    private interface Io<T> {
        T run() throws IOException;
    }

    private final Socket socket;
    private final InputStream in;

    Client(int port) {
        try {
            socket = new Socket(InetAddress.getLoopbackAddress(), port);
            socket.setTcpNoDelay(true);
            socket.setSoTimeout((int) Waits.LIMIT.toMillis());
            in = new BufferedInputStream(socket.getInputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends a request's head. {@code request} is a method and a target, such as {@code "GET /a"}. */
    Client request(String request, String host, String... fields) {
        StringBuilder head = new StringBuilder(request + " HTTP/1.1\r\nHost: " + host + "\r\n");
        for (String field : fields) {
            head.append(field).append("\r\n");
        }
        return send(head + "\r\n");
    }

    Client send(String text) {
        return unchecked(() -> {
            socket.getOutputStream().write(text.getBytes(ISO_8859_1));
            return this;
        });
    }

    InputStream in() {
        return in;
    }

    OutputStream out() {
        return unchecked(socket::getOutputStream);
    }

    Message head() {
        return unchecked(() -> Message.readHead(in));
    }

    Message body(Message head) {
        return unchecked(() -> head.readBody(in));
    }

    Message response() {
        return body(head());
    }

    /** Reads the response and closes the connection. */
    Message finish() {
        try {
            return response();
        } finally {
            close();
        }
    }

    /** Asserts that the connection ends, with or without a reset, before the body does. */
    void assertCut(Message head) {
        assertThatThrownBy(() -> head.readBody(in)).isInstanceOfAny(EOFException.class, SocketException.class);
    }

    boolean hasAnswer() {
        return unchecked(() -> in.available() > 0);
    }

    /** Leaves with a reset, as a killed client does, where {@link #close} sends a FIN. */
    void reset() {
        unchecked(() -> {
            socket.setSoLinger(true, 0);
            return this;
        });
        close();
    }

    @Override
    public void close() {
        unchecked(() -> {
            socket.close();
            return this;
        });
    }

    private static <T> T unchecked(Io<T> io) {
        try {
            return io.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
