package io.wakeline.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A {@link RawExchange} over an HTTP/1.1 connection that carries nothing else. */
final class Http1RawExchange implements RawExchange {
    private final Socket socket;
    private final InputStream in;
    private final String host;
    private Message received;
    private boolean chunking;

    /** {@code host} is empty at the app's end. */
    Http1RawExchange(Socket socket, String host) throws IOException {
        this.socket = socket;
        this.host = host;
        socket.setTcpNoDelay(true);
        socket.setSoTimeout((int) Waits.LIMIT.toMillis());
        in = new BufferedInputStream(socket.getInputStream());
    }

    @Override
    public RawExchange begin(String first, String... fields) {
        chunking = !first.startsWith("1") && Stream.of(fields).noneMatch(field -> field.startsWith("content-length"));
        return write(firstLines(first) + (chunking ? "transfer-encoding: chunked\r\n" : "") + block(fields));
    }

    @Override
    public RawExchange sendHeadOnly(String first, String... fields) {
        return write(firstLines(first) + block(fields));
    }

    @Override
    public RawExchange send(String data) {
        return write(chunking ? Integer.toHexString(data.length()) + "\r\n" + data + "\r\n" : data);
    }

    @Override
    public RawExchange end(String... trailers) {
        return write(chunking ? "0\r\n" + block(trailers) : "");
    }

    /** Waits for a request and leaves it unread. True if it is a readiness probe. */
    boolean isProbe() throws IOException {
        in.mark(6);
        String start = new String(in.readNBytes(6), ISO_8859_1);
        in.reset();
        if (start.isEmpty()) {
            throw new EOFException();
        }
        return start.equals("GET / ");
    }

    @Override
    public Message head() {
        String first = line();
        received = new Message(first, fields(), "");
        return received;
    }

    @Override
    public Message rest() {
        if (received.header("transfer-encoding") == null) {
            String length = received.header("content-length");
            return new Message("", List.of(), exactly(length == null ? 0 : Integer.parseInt(length)));
        }
        StringBuilder body = new StringBuilder();
        for (int size = Integer.parseInt(line(), 16); size > 0; size = Integer.parseInt(line(), 16)) {
            body.append(exactly(size));
            line();
        }
        return new Message("", fields(), body.toString());
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String firstLines(String first) {
        if (!host.isEmpty()) {
            return first + " HTTP/1.1\r\nhost: " + host + "\r\n";
        }
        return "HTTP/1.1 " + first + " X\r\n" + (first.startsWith("1") ? "" : "connection: close\r\n");
    }

    private static String block(String... fields) {
        return Stream.of(fields).map(field -> field + "\r\n").collect(Collectors.joining()) + "\r\n";
    }

    private RawExchange write(String text) {
        try {
            socket.getOutputStream().write(text.getBytes(ISO_8859_1));
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<String> fields() {
        return Stream.generate(this::line).takeWhile(line -> !line.isEmpty()).toList();
    }

    private String line() {
        StringBuilder line = new StringBuilder();
        for (String next = exactly(1); !next.equals("\n"); next = exactly(1)) {
            line.append(next);
        }
        return line.toString().stripTrailing();
    }

    private String exactly(int size) {
        try {
            byte[] bytes = in.readNBytes(size);
            if (bytes.length < size) {
                throw new EOFException("The connection ended");
            }
            return new String(bytes, ISO_8859_1);
        } catch (SocketTimeoutException e) {
            throw new AssertionError("Nothing arrived", e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
