package io.wakeline.http1;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.e2e.Message;
import io.wakeline.e2e.Waits;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One end of a connection, a client's or an app's. It sends and expects exact bytes, one for each char. */
final class RawConnection implements AutoCloseable {
    static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

    /** How long nothing must happen to count as not happening. A busy machine can only make such a check pass. */
    static final int QUIET_MILLIS = 100;

    private final Socket socket;
    private final InputStream in;

    RawConnection(Socket socket) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        socket.setSoTimeout((int) Waits.LIMIT.toMillis());
        in = new BufferedInputStream(socket.getInputStream());
    }

    static <T> Future<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Thread thread = new Thread(task, "peer");
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    static String chunk(String text) {
        return Integer.toHexString(text.length()) + "\r\n" + text + "\r\n";
    }

    /** An HTTP/1.1 request's head. {@code request} is a method and a target, such as {@code "GET /a"}. */
    static String requestHead(String request, String... fields) {
        return request + " HTTP/1.1\r\nHost: app.test\r\n" + lines(fields);
    }

    RawConnection request(String request, String... fields) throws IOException {
        return send(requestHead(request, fields));
    }

    RawConnection respond(String status, String... fields) throws IOException {
        return send("HTTP/1.1 " + status + "\r\n" + lines(fields));
    }

    private static String lines(String... fields) {
        return Stream.of(fields).map(field -> field + "\r\n").collect(Collectors.joining()) + "\r\n";
    }

    RawConnection send(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
        return this;
    }

    RawConnection expect(String text) throws IOException {
        assertThat(new String(in.readNBytes(text.length()), ISO_8859_1)).isEqualTo(text);
        return this;
    }

    Message head() throws IOException {
        return Message.readHead(in);
    }

    Message body(Message head) throws IOException {
        return head.readBody(in);
    }

    Message message() throws IOException {
        return body(head());
    }

    /** Reads a whole request, and answers {@link #OK}. */
    Message serve() throws IOException {
        Message request = message();
        send(OK);
        return request;
    }

    /** All that comes until the other end closes. A reset throws. */
    String rest() throws IOException {
        return new String(in.readAllBytes(), ISO_8859_1);
    }

    void expectEnd() throws IOException {
        assertThat(rest()).isEmpty();
    }

    /** Asserts that the connection ends, with or without a reset, before the body does. */
    void expectCut(Message head) {
        assertThatThrownBy(() -> body(head)).isInstanceOfAny(EOFException.class, SocketException.class);
    }

    void expectReset() {
        assertThatThrownBy(this::rest).isInstanceOf(SocketException.class);
    }

    void expectSilence(int millis) throws IOException {
        socket.setSoTimeout(millis);
        assertThatThrownBy(in::read).isInstanceOf(SocketTimeoutException.class);
        socket.setSoTimeout((int) Waits.LIMIT.toMillis());
    }

    /** Waits for a byte or the end, and consumes nothing. */
    boolean awaitByte() throws IOException {
        in.mark(1);
        boolean awaitByte = in.read() >= 0;
        in.reset();
        return awaitByte;
    }

    /** For a reader of another protocol, which waits for as long as the test does. */
    Socket untimedSocket() throws IOException {
        socket.setSoTimeout(0);
        return socket;
    }

    /** What has arrived and not been read, for a reader of another protocol to begin with. */
    InputStream takeBuffered() throws IOException {
        return new ByteArrayInputStream(in.readNBytes(in.available()));
    }

    boolean isClosed() {
        return socket.isClosed();
    }

    boolean hasInput() throws IOException {
        return in.available() > 0;
    }

    RawConnection halfClose() throws IOException {
        socket.shutdownOutput();
        return this;
    }

    /** Leaves as a killed process does, where {@link #close} sends a FIN. */
    void reset() throws IOException {
        socket.setSoLinger(true, 0);
        close();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
