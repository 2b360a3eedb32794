package io.wakeline.platform.process;

import io.wakeline.settings.value.Protocol;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One probe request on a connection of its own. It waits for the answer until the socket is closed. */
final class ProbeCall {
    /** The status when the app hung up or did not speak HTTP. */
    static final int NO_ANSWER = 0;

    /** The status when an HTTP/2 app reset the stream, as some gRPC servers do with any GET. */
    static final int RESET = 1;

    private static final Pattern STATUS_LINE = Pattern.compile("HTTP/\\d\\.\\d +(\\d{3})\\b");
    private static final int LONGEST_LINE = 64 * 1024;
    private static final int DRAIN_MILLIS = 1000;

    private final Socket socket;
    private final ReadinessRule rule;
    private volatile int status = NO_ANSWER;

    ProbeCall(Socket socket, ReadinessRule rule) {
        this.socket = socket;
        this.rule = rule;
    }

    /** Tells {@code ended} exactly once, as soon as the status is known. */
    void run(Consumer<ProbeCall> ended) {
        try (socket) {
            InputStream in;
            Http2Probe http2 = null;
            try {
                in = new BufferedInputStream(socket.getInputStream());
                if (rule.protocol() == Protocol.H2C) {
                    http2 = new Http2Probe(in, socket.getOutputStream());
                    status = http2.ask(rule, socket.getPort());
                } else {
                    socket.getOutputStream().write(rule.request(socket.getPort()));
                    status = readStatus(in);
                }
            } finally {
                ended.accept(this);
            }
            if (http2 != null) {
                http2.leave();
                socket.shutdownOutput();
            }
            drain(in);
        } catch (IOException ignored) {
            // An app that is starting may break off at any point. The status says how far it got.
        }
    }

    int status() {
        return status;
    }

    boolean passed() {
        return status != NO_ANSWER && rule.passes(status);
    }

    InetSocketAddress address() {
        return (InetSocketAddress) socket.getRemoteSocketAddress();
    }

    /** Gives up on an answer that has not begun. */
    void abandon() {
        if (status == NO_ANSWER) {
            LoopbackPorts.close(socket);
        }
    }

    private static int readStatus(InputStream in) throws IOException {
        while (true) {
            Matcher line = STATUS_LINE.matcher(readLine(in));
            if (!line.lookingAt()) {
                return NO_ANSWER;
            }
            int status = Integer.parseInt(line.group(1));
            if (status >= 200 || status == 101) {
                return status;
            }
            // An interim response, such as 103 Early Hints, is only a head.
            String header;
            do {
                header = readLine(in);
            } while (!header.isBlank());
        }
    }

    private static String readLine(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0 || line.length() >= LONGEST_LINE) {
                throw new EOFException();
            }
            line.append((char) next);
        }
        return line.toString();
    }

    // Closing with bytes unread resets the connection, which many apps log with a stack trace.
    private void drain(InputStream in) throws IOException {
        socket.setSoTimeout(DRAIN_MILLIS);
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(DRAIN_MILLIS);
        byte[] buffer = new byte[8192];
        int count = 0;
        while (count >= 0 && System.nanoTime() - deadline < 0) {
            count = in.read(buffer);
        }
    }
}
