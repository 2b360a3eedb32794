package io.wakeline.loadtest.cpu;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends GETs evenly spaced in time, whatever the answers do, and times each from when it was due. A stall therefore
 * counts against every request that it delays. wrk and h2load wait for answers, or send in bursts, and so hide that.
 *
 * <p>Its arguments are a port of loopback, the requests a second, and the seconds to measure.
 */
public final class FixedRateClient {
    private static final int CONNECTIONS = 256;
    private static final int OWN_WARM_UP_SECONDS = 1;
    private static final byte[] OK = "HTTP/1.1 200".getBytes(US_ASCII);
    private static final byte[] BODY = Nginx.SMALL_BODY.getBytes(US_ASCII);

    /** Passes between the sender and the receiver, which owns it from the write until it is free again. */
    private static final class Connection {
        final SocketChannel socket;
        final ByteBuffer answer = ByteBuffer.allocate(2048);
        volatile int request;

        Connection(SocketChannel socket) {
            this.socket = socket;
        }

        boolean has(byte[] text, int at) {
            return at >= 0 && Arrays.equals(answer.array(), at, at + text.length, text, 0, text.length);
        }
    }

    private final LinkedBlockingDeque<Connection> free = new LinkedBlockingDeque<>();
    private final Selector selector = Selector.open();
    private final long[] nanos;
    private final int rate;
    private final long start;
    private int answered;
    private int failed;

    private FixedRateClient(int port, int rate, int requests) throws IOException {
        this.rate = rate;
        this.nanos = new long[requests];
        for (int i = 0; i < CONNECTIONS; i++) {
            Connection connection =
                    new Connection(SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port)));
            connection.socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, connection);
            free.add(connection);
        }
        this.start = System.nanoTime();
    }

    public static void main(String[] args) throws IOException {
        int rate = Integer.parseInt(args[1]);
        FixedRateClient run = new FixedRateClient(
                Integer.parseInt(args[0]), rate, rate * (OWN_WARM_UP_SECONDS + Integer.parseInt(args[2])));
        Thread sender = new Thread(run::send);
        sender.setDaemon(true);
        sender.start();
        while (run.answered < run.nanos.length && run.failed == 0) {
            run.failed += run.selector.select(run::receive, 10_000) == 0 ? 1 : 0;
        }
        long[] sorted = Arrays.stream(run.nanos)
                .skip((long) rate * OWN_WARM_UP_SECONDS)
                .sorted()
                .toArray();
        System.out.printf(
                Locale.ROOT,
                "%d requests, %d failed, p50 %.3f ms, p99 %.3f ms, most %.3f ms%n",
                run.answered,
                run.failed,
                sorted[sorted.length / 2] / 1e6,
                sorted[sorted.length / 100 * 99] / 1e6,
                sorted[sorted.length - 1] / 1e6);
    }

    private long due(int request) {
        return start + request * 1_000_000_000L / rate;
    }

    private void send() {
        ByteBuffer get = ByteBuffer.wrap("GET / HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".getBytes(US_ASCII));
        try {
            for (int request = 0; request < nanos.length; request++) {
                for (long early; (early = due(request) - System.nanoTime()) > 0; ) {
                    LockSupport.parkNanos(early);
                }
                Connection connection = free.takeFirst();
                connection.request = request;
                connection.socket.write(get.rewind());
            }
        } catch (IOException | InterruptedException e) {
            System.out.println("Sending failed: " + e);
        }
    }

    private void receive(SelectionKey key) {
        Connection connection = (Connection) key.attachment();
        try {
            if (connection.socket.read(connection.answer) < 0) {
                throw new IOException("closed by the proxy");
            }
        } catch (IOException e) {
            System.out.println("Receiving failed: " + e);
            failed++;
        }
        if (connection.has(BODY, connection.answer.position() - BODY.length)) {
            nanos[connection.request] = System.nanoTime() - due(connection.request);
            answered++;
            failed += connection.has(OK, 0) ? 0 : 1;
            connection.answer.clear();
            free.addFirst(connection);
        }
    }
}
