package io.wakeline.e2e;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2FrameTypes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A {@link RawExchange} over one stream of an {@link Http2RawConnection}. Reading one that was reset throws, naming the
 * error.
 */
public final class Http2Stream implements RawExchange {
    /** A header block, some data, or with a {@code fault} the stream's untimely end. */
    private record Piece(List<String> fields, String data, boolean last, String fault) {}

    private final Http2RawConnection connection;
    private final int id;
    private final String authority;
    private final BlockingQueue<Piece> pieces = new LinkedBlockingQueue<>();
    private boolean complete;

    Http2Stream(Http2RawConnection connection, int id, String authority) {
        this.connection = connection;
        this.id = id;
        this.authority = authority;
    }

    /** The fields of a head, pseudo-headers first. */
    static List<String> fields(String authority, String first, String... fields) {
        String[] words = first.split(" ", 2);
        Stream<String> pseudo = words.length == 1
                ? Stream.of(":status: " + first)
                : Stream.of(":method: " + words[0], ":scheme: http", ":authority: " + authority, ":path: " + words[1]);
        return Stream.concat(pseudo, Stream.of(fields)).toList();
    }

    public Http2RawConnection connection() {
        return connection;
    }

    int id() {
        return id;
    }

    @Override
    public Http2Stream begin(String first, String... fields) {
        return headers(false, fields(authority, first, fields));
    }

    @Override
    public Http2Stream sendHeadOnly(String first, String... fields) {
        return headers(true, fields(authority, first, fields));
    }

    Http2Stream headers(boolean end, List<String> fields) {
        connection.write(Http2Frame.headers(id, end, fields).stream()
                .map(Http2Frame::wire)
                .collect(Collectors.joining()));
        return this;
    }

    @Override
    public Http2Stream send(String data) {
        assertThat(offer(data, Waits.LIMIT))
                .as("bytes that the window let through")
                .isEqualTo(data.length());
        return this;
    }

    /** Sends until the window stays shut for that long, and returns how much went. */
    int offer(String data, Duration timeout) {
        int sent = 0;
        try {
            while (sent < data.length()) {
                int size = connection.take(id, Math.min(data.length() - sent, Http2Frame.LONGEST), timeout);
                if (size == 0) {
                    break;
                }
                connection.write(Http2Frame.of(Http2FrameTypes.DATA, 0, id, data.substring(sent, sent + size))
                        .wire());
                sent += size;
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        return sent;
    }

    @Override
    public Http2Stream end(String... trailers) {
        if (trailers.length > 0) {
            return headers(true, List.of(trailers));
        }
        connection.write(Http2Frame.of(Http2FrameTypes.DATA, Http2Frame.END_STREAM, id, "")
                .wire());
        return this;
    }

    @Override
    public Message head() {
        Message block = new Message("", next().fields(), "");
        String status = block.header(":status");
        String first =
                status == null ? block.header(":method") + " " + block.header(":path") + " HTTP/2" : "HTTP/2 " + status;
        return new Message(first, block.fields(), "");
    }

    /** Whether what was read last carried END_STREAM. */
    public boolean complete() {
        return complete;
    }

    public String data() {
        return next().data();
    }

    @Override
    public Message rest() {
        StringBuilder body = new StringBuilder();
        List<String> trailers = List.of();
        while (!complete) {
            Piece piece = next();
            body.append(piece.data());
            trailers = piece.fields();
        }
        return new Message("", trailers, body.toString());
    }

    /** The whole response's {@link Message#statusAndOutcome}, or the error that took its place. */
    public String expected() {
        try {
            Message head = head();
            rest();
            return head.statusAndOutcome();
        } catch (UncheckedIOException e) {
            return e.getCause().getMessage();
        }
    }

    /** Skips whatever arrives until the stream is broken off, and returns the reason. */
    public String awaitReset() {
        Piece piece = take();
        return piece.fault().isEmpty() ? awaitReset() : piece.fault();
    }

    void reset(Http2Error error) {
        connection.writeIfOpen(Http2Frame.numbers(Http2FrameTypes.RST_STREAM, id, (int) error.code()));
    }

    @Override
    public void close() {
        reset(Http2Error.CANCEL);
    }

    boolean isProbe() {
        return pieces.element().fields().contains(":path: /");
    }

    void arrived(List<String> fields, String data, boolean last) {
        pieces.add(new Piece(fields, data, last, ""));
    }

    void broke(String fault) {
        pieces.add(new Piece(List.of(), "", true, fault));
    }

    private Piece next() {
        Piece piece = take();
        if (!piece.fault().isEmpty()) {
            throw new UncheckedIOException(new IOException(piece.fault()));
        }
        complete = piece.last();
        if (!piece.data().isEmpty() && !complete) {
            connection.writeIfOpen(Http2Frame.numbers(
                    Http2FrameTypes.WINDOW_UPDATE, id, piece.data().length()));
        }
        return piece;
    }

    private Piece take() {
        try {
            Piece piece = pieces.poll(Waits.LIMIT.toSeconds(), SECONDS);
            assertThat(piece).as("the next frame of stream %d", id).isNotNull();
            return piece;
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
