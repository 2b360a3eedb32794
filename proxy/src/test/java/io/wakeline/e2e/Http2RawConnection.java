package io.wakeline.e2e;

import static io.netty.handler.codec.http2.Http2FrameTypes.CONTINUATION;
import static io.netty.handler.codec.http2.Http2FrameTypes.DATA;
import static io.netty.handler.codec.http2.Http2FrameTypes.GO_AWAY;
import static io.netty.handler.codec.http2.Http2FrameTypes.HEADERS;
import static io.netty.handler.codec.http2.Http2FrameTypes.PING;
import static io.netty.handler.codec.http2.Http2FrameTypes.RST_STREAM;
import static io.netty.handler.codec.http2.Http2FrameTypes.SETTINGS;
import static io.netty.handler.codec.http2.Http2FrameTypes.WINDOW_UPDATE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.DefaultHttp2HeadersDecoder;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Flags;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Either end of an HTTP/2 connection on a raw socket. It sends whatever it is told to, valid or not, and takes only
 * the decoding of header blocks from Netty.
 *
 * <p>A thread of its own reads, and sorts what arrives into streams. This object's lock guards the send windows. The
 * connection's receive window is never the limit; a stream's opens only as the test reads that stream.
 */
public final class Http2RawConnection implements AutoCloseable {
    private static final int FIRST_WINDOW = 65_535;

    private final Socket socket;
    private final Consumer<Http2Stream> arrivals;
    private final Map<Integer, Http2Stream> streams = new ConcurrentHashMap<>();
    private final Map<Character, Integer> settings = new ConcurrentHashMap<>();
    private final Map<Integer, Long> credit = new HashMap<>();
    private final List<Integer> goAways = new CopyOnWriteArrayList<>();
    private final Semaphore pongs = new Semaphore(0);
    private final DefaultHttp2HeadersDecoder decoder = new DefaultHttp2HeadersDecoder(false, false, 1 << 20);
    private final StringBuilder block = new StringBuilder();
    private final Object writing = new Object();
    private boolean blockEndsStream;
    private int nextStream = 1;
    private volatile boolean ended;

    private Http2RawConnection(Socket socket, String settingsFrame, Consumer<Http2Stream> arrivals) throws IOException {
        this.socket = socket;
        this.arrivals = arrivals;
        socket.setTcpNoDelay(true);
        write(settingsFrame);
    }

    public static Http2RawConnection connect(int port) throws IOException {
        return open(port, Http2Frame.PREFACE + settingsFrame(Map.of())).reading();
    }

    /** A client that has sent only these bytes, and neither reads nor acknowledges until {@link #reading}. */
    static Http2RawConnection open(int port, String bytes) throws IOException {
        return new Http2RawConnection(new Socket(InetAddress.getLoopbackAddress(), port), bytes, pushed -> {});
    }

    static String settingsFrame(Map<Character, Integer> settings) {
        return Http2Frame.settings(settings).wire()
                + Http2Frame.numbers(WINDOW_UPDATE, 0, 1 << 30).wire();
    }

    public static Http2RawConnection accept(
            Socket socket, Map<Character, Integer> settings, Consumer<Http2Stream> arrivals) throws IOException {
        if (!new String(socket.getInputStream().readNBytes(Http2Frame.PREFACE.length()), ISO_8859_1)
                .equals(Http2Frame.PREFACE)) {
            throw new ProtocolException("No preface");
        }
        return new Http2RawConnection(socket, settingsFrame(settings), arrivals).reading();
    }

    /** A stream that has sent nothing yet. Streams must begin in the order in which they were made. */
    public Http2Stream stream(String authority) {
        Http2Stream stream = new Http2Stream(this, nextStream, authority);
        streams.put(nextStream, stream);
        nextStream += 2;
        return stream;
    }

    /** Returns once the other end has read all that was sent before. */
    public void ping() throws InterruptedException {
        write(Http2Frame.of(PING, 0, 0, "12345678").wire());
        assertThat(pongs.tryAcquire(Waits.LIMIT.toSeconds(), SECONDS))
                .as("the ping is answered")
                .isTrue();
    }

    void goAway(int lastStream) {
        write(Http2Frame.numbers(GO_AWAY, 0, lastStream, 0).wire());
    }

    /** The error code of each GOAWAY that has arrived. */
    public List<Integer> goAways() {
        return goAways;
    }

    Map<Character, Integer> settings() {
        return settings;
    }

    public boolean ended() {
        return ended;
    }

    void write(String bytes) {
        try {
            synchronized (writing) {
                socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Takes up to {@code wanted} bytes of the stream's window, and gives up with 0 if it stays shut that long. */
    synchronized int take(int stream, int wanted, Duration timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (window(stream) <= 0 && !ended && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        int taken = (int) Math.max(0, Math.min(wanted, window(stream)));
        credit.merge(0, (long) -taken, Long::sum);
        credit.merge(stream, (long) -taken, Long::sum);
        return taken;
    }

    /** Leaves with a reset, as a killed process does. */
    void kill() throws IOException {
        socket.setSoLinger(true, 0);
        close();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private long window(int stream) {
        long first = settings.getOrDefault(Http2CodecUtil.SETTINGS_INITIAL_WINDOW_SIZE, FIRST_WINDOW);
        return Math.min(FIRST_WINDOW + credit.getOrDefault(0, 0L), first + credit.getOrDefault(stream, 0L));
    }

    private synchronized void widen(int stream, long bytes) {
        credit.merge(stream, bytes, Long::sum);
        notifyAll();
    }

    Http2RawConnection reading() {
        Thread reader = new Thread(this::read, "http2-peer");
        reader.setDaemon(true);
        reader.start();
        return this;
    }

    private void read() {
        try (socket) {
            DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            while (true) {
                handle(Http2Frame.read(in));
            }
        } catch (IOException | Http2Exception e) {
            ended = true;
            widen(0, 0);
            streams.values().forEach(stream -> stream.broke("the connection ended: " + e + ", GOAWAY " + goAways));
        }
    }

    private void handle(Http2Frame frame) throws Http2Exception {
        ByteBuffer payload = frame.payload();
        switch (frame.type()) {
            case SETTINGS -> {
                while (payload.hasRemaining()) {
                    settings.put(payload.getChar(), payload.getInt());
                }
                widen(0, 0);
                if (!frame.has(Http2Frame.ACK)) {
                    writeIfOpen(Http2Frame.of(SETTINGS, Http2Frame.ACK, 0, ""));
                }
            }
            case PING -> {
                if (frame.has(Http2Frame.ACK)) {
                    pongs.release();
                } else {
                    writeIfOpen(Http2Frame.of(PING, Http2Frame.ACK, 0, frame.text()));
                }
            }
            case WINDOW_UPDATE -> widen(frame.stream(), payload.getInt());
            case GO_AWAY -> goAways.add(payload.getInt(4));
            case RST_STREAM ->
                streamOf(frame).broke(Http2Error.valueOf(payload.getInt()).name());
            case DATA -> streamOf(frame).arrived(List.of(), frame.text(), frame.has(Http2Frame.END_STREAM));
            case HEADERS, CONTINUATION -> gather(frame);
            default -> {}
        }
    }

    /** For replies, whose loss shows soon enough, and must not hide frames that have arrived. */
    void writeIfOpen(Http2Frame frame) {
        try {
            write(frame.wire());
        } catch (UncheckedIOException closed) {
            // The reader comes to the end of the connection by itself.
        }
    }

    private void gather(Http2Frame frame) throws Http2Exception {
        blockEndsStream = frame.type() == HEADERS ? frame.has(Http2Frame.END_STREAM) : blockEndsStream;
        block.append(frame.text().substring(frame.has(Http2Flags.PRIORITY) ? 5 : 0));
        if (frame.has(Http2Frame.END_HEADERS)) {
            List<String> fields = new ArrayList<>();
            decoder.decodeHeaders(
                            frame.stream(),
                            Unpooled.wrappedBuffer(block.toString().getBytes(ISO_8859_1)))
                    .forEach(field -> fields.add(field.getKey() + ": " + field.getValue()));
            block.setLength(0);
            boolean fresh = !streams.containsKey(frame.stream());
            streamOf(frame).arrived(fields, "", blockEndsStream);
            if (fresh) {
                arrivals.accept(streamOf(frame));
            }
        }
    }

    private Http2Stream streamOf(Http2Frame frame) {
        return streams.computeIfAbsent(frame.stream(), id -> new Http2Stream(this, id, ""));
    }
}
