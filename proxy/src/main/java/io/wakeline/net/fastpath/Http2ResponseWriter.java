package io.wakeline.net.fastpath;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Flags;
import io.netty.handler.codec.http2.Http2FrameTypes;
import io.netty.handler.codec.http2.Http2RemoteFlowController;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.wakeline.net.WriteBufferBudget;
import java.util.ArrayDeque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes the frames of small, whole HTTP/2 responses into one buffer, which spares each of them five of Netty's buffers
 * and their promises. Any other response is left to Netty. Belongs to its connection's event loop.
 *
 * <p>These frames may pass Netty's, or fall behind. That is harmless because each stream's are all it has left to send,
 * their fields neither use nor change the HPACK table, and {@link #emit} comes before any more input is decoded.
 */
public final class Http2ResponseWriter extends DirectWriter {
    /** Of a head and a body together. Each then fits the smallest frame that a peer may ask for. */
    private static final int MAX_BYTES = 8 * 1024;

    /** The entry of the static table for ":status: 200", whose name serves any other status (RFC 7541, A). */
    private static final int STATUS_200 = 8;

    private static final int INDEXED = 0x80;

    private final Http2Connection connection;
    private final WriteBufferBudget.Account account;
    private final ArrayDeque<Http2Stream> ended = new ArrayDeque<>(1);
    private @Nullable MessageBuffer pending;
    private long tableBytes = Http2CodecUtil.DEFAULT_HEADER_TABLE_SIZE;
    private boolean tableShrank;
    private boolean decoding;

    public Http2ResponseWriter(
            ChannelHandlerContext context, Http2Connection connection, WriteBufferBudget.Account account) {
        super(context);
        this.connection = connection;
        this.account = account;
    }

    /** A smaller table must be confirmed by the very next head (RFC 7541, 4.2), which only Netty's encoder does. */
    public void settingsRead(Http2Settings settings) {
        long bytes = Objects.requireNonNullElse(settings.headerTableSize(), tableBytes);
        tableShrank |= bytes < tableBytes;
        tableBytes = bytes;
    }

    /** Input may change the windows or reset a stream, so nothing waits here while it is decoded. */
    public void decoding(boolean now) {
        emit();
        decoding = now;
    }

    /**
     * Returns false, and writes nothing, unless it can end the stream at once. The body stays the caller's, and the
     * head must have lost its hop-by-hop fields.
     */
    public boolean write(Http2Stream stream, HttpResponse head, ByteBuf body) throws Http2Exception {
        int size = body.readableBytes();
        Http2RemoteFlowController windows = connection.remote().flowController();
        if (tableShrank
                || decoding
                || stream.state() != Http2Stream.State.HALF_CLOSED_REMOTE
                || !(head.headers() instanceof FlatHeaders fields)
                || fields.bytes() + size > MAX_BYTES
                || fields.contains(HttpHeaderNames.UPGRADE)
                || fields.contains(HttpHeaderNames.HOST)
                || size > Math.min(windows.windowSize(stream), windows.windowSize(connection.connectionStream()))
                || !context.channel().isWritable()) {
            return false;
        }
        if (pending != null && pending.size() > MAX_BYTES) {
            emit();
        }
        MessageBuffer out = pending == null ? MessageBuffer.take() : pending;
        pending = out;
        headersFrame(out, stream.id(), head.status(), fields, size == 0);
        if (size > 0) {
            windows.incrementWindowSize(connection.connectionStream(), -size);
            int frame = out.size();
            frameHeader(out, Http2FrameTypes.DATA, Http2Flags.END_STREAM, stream.id());
            out.append(body);
            setLength(out, frame);
        }
        ended.add(stream);
        return true;
    }

    private static void headersFrame(
            MessageBuffer out, int id, HttpResponseStatus status, FlatHeaders fields, boolean end) {
        int frame = out.size();
        frameHeader(out, Http2FrameTypes.HEADERS, Http2Flags.END_HEADERS | (end ? Http2Flags.END_STREAM : 0), id);
        if (status.code() == 200) {
            out.appendByte(INDEXED | STATUS_200);
        } else {
            out.appendByte(STATUS_200);
            stringLength(out, status.codeAsText().length());
            out.append(status.codeAsText());
        }
        fields.forEach((bytes, name, nameLength, value, valueLength) -> {
            out.appendByte(0); // A literal with a new name, not to be indexed (RFC 7541, 6.2.2).
            stringLength(out, nameLength);
            out.appendLowerCase(bytes, name, nameLength);
            stringLength(out, valueLength);
            out.append(bytes, value, valueLength);
        });
        setLength(out, frame);
    }

    /** An integer with a prefix of seven bits, after a clear bit for "not Huffman-coded" (RFC 7541, 5.1 and 5.2). */
    private static void stringLength(MessageBuffer out, int length) {
        out.appendByte(Math.min(length, 127));
        if (length >= 127) {
            int rest = length - 127;
            for (; rest >= 128; rest >>= 7) {
                out.appendByte(rest | 0x80);
            }
            out.appendByte(rest);
        }
    }

    /** With a length of zero for now (RFC 9113, 4.1). */
    private static void frameHeader(MessageBuffer out, int type, int flags, int id) {
        out.appendInt(type);
        out.appendByte(flags);
        out.appendInt(id);
    }

    private static void setLength(MessageBuffer out, int frame) {
        out.setShort(frame + 1, out.size() - frame - Http2CodecUtil.FRAME_HEADER_LENGTH);
    }

    /** Sends what waits here, or queues it for the channel's next flush, and closes its streams. */
    public void emit() {
        MessageBuffer out = pending;
        if (out == null) {
            return;
        }
        pending = null;
        if (!sendDirectly(out)) {
            int size = out.size() + WriteBufferBudget.BYTES_FOR_A_WRITE;
            account.add(size);
            context.write(out.copy(context.alloc())).addListener(written -> account.remove(size));
        }
        out.recycle();
        for (int left = ended.size(); left > 0 && !ended.isEmpty(); left--) {
            ended.remove().close();
        }
    }
}
