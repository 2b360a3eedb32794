package io.wakeline.net.http1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.wakeline.net.BodyFraming;
import io.wakeline.net.HeadLimits;
import io.wakeline.net.fastpath.BodySplicer;
import io.wakeline.net.fastpath.FastChunkParser;
import io.wakeline.net.fastpath.FastHeadParser;
import io.wakeline.net.fastpath.Http1Decoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns a connection's bytes into heads and pieces of body, one at a time and only when asked. So a pipelined request
 * stays bytes until its turn, and what follows an upgrade is never parsed. Belongs to its channel's event loop.
 */
public final class Http1Reader implements BodySplicer.Parser {
    /** The parser's line buffer never shrinks, so a parser that may have seen a longer line serves no more messages. */
    private static final int SHORT_LINE_BYTES = 2048;

    private final ChannelHandlerContext context;
    private final boolean requests;
    /** What Netty's parser has given. */
    private final List<Object> decoded = new ArrayList<>(0);

    /** What was made without it, whether that ends a message, and whether an empty end comes after it. */
    private @Nullable HttpObject ready;

    private boolean readyEnds;
    private boolean endFollows;
    private @Nullable Http1Decoder decoder;
    private BodyFraming framing = BodyFraming.NONE;
    private boolean headOnly;
    private boolean sawLongLine;
    private int taken;
    private ByteBuf bytes = Unpooled.EMPTY_BUFFER;
    private int headBytes;
    /** Bytes that the parser has taken since it last gave anything back. */
    private int parsed;

    /** The most that the parser has taken at once of a chunked body, other than its data. */
    private int longestChunkLine;

    /** What is still to come of a body that is counted here, without the parser. */
    private long remaining;

    private boolean inHead;
    private boolean inBody;
    private boolean raw;

    private Http1Reader(ChannelHandlerContext context, boolean requests) {
        this.context = context;
        this.requests = requests;
    }

    public static Http1Reader ofRequests(ChannelHandlerContext context) {
        return new Http1Reader(context, true);
    }

    public static Http1Reader ofResponses(ChannelHandlerContext context) {
        return new Http1Reader(context, false);
    }

    /** Takes over bytes that have arrived. */
    public void add(ByteBuf more) {
        compact();
        bytes = bytes.isReadable() ? ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(context.alloc(), bytes, more) : more;
        releaseIfEmpty();
    }

    /** The next head or piece of body, which may carry a failure; null until more bytes arrive. */
    public @Nullable HttpObject next() {
        while (ready == null && taken == decoded.size()) {
            if (!bytes.isReadable() || !decode()) {
                return null;
            }
        }
        HttpObject next = ready == null ? nextDecoded() : ready;
        inBody = ready == null ? !(next instanceof LastHttpContent) : !readyEnds;
        ready = null;
        if (endFollows) {
            endFollows = false;
            give(LastHttpContent.EMPTY_LAST_CONTENT, true);
        }
        inHead = false;
        // Only with no parser at hand is the fast one tried. It takes no chunked request, which often follows another.
        if (!inBody && (sawLongLine || !requests || framing != BodyFraming.CHUNKED)) {
            sawLongLine = false;
            decoder = null;
        }
        return next;
    }

    private HttpObject nextDecoded() {
        HttpObject next = (HttpObject) decoded.set(taken++, LastHttpContent.EMPTY_LAST_CONTENT);
        if (taken == decoded.size()) {
            decoded.clear();
            taken = 0;
        }
        return next;
    }

    private void give(HttpObject next, boolean ends) {
        ready = next;
        readyEnds = ends;
    }

    private boolean decode() {
        int before = bytes.readableBytes();
        if (raw) {
            give(new DefaultHttpContent(bytes), false);
            bytes = Unpooled.EMPTY_BUFFER;
            return true;
        }
        if (remaining > 0) {
            ByteBuf piece = before <= remaining ? bytes : bytes.readRetainedSlice((int) remaining);
            bytes = before <= remaining ? Unpooled.EMPTY_BUFFER : bytes;
            remaining -= piece.readableBytes();
            give(
                    remaining > 0
                            ? new DefaultHttpContent(piece)
                            : new DefaultLastHttpContent(piece, EmptyHttpHeaders.INSTANCE),
                    remaining == 0);
            releaseIfEmpty();
            return true;
        }
        if (decoder == null && (inBody ? decodeFastChunk() : decodeFastHead())) {
            return true;
        }
        return decodeWithNetty();
    }

    private boolean decodeWithNetty() {
        int before = bytes.readableBytes();
        try {
            if (decoder == null) {
                decoder = inBody ? Http1Decoder.inChunkedResponse(context) : new Http1Decoder(requests);
                longestChunkLine = 0;
            }
            decoder.step(context, bytes, decoded, headOnly);
        } catch (Exception e) {
            throw new DecoderException(e);
        }
        framing = decoder.framing();
        int used = before - bytes.readableBytes();
        sawLongLine |= used > SHORT_LINE_BYTES;
        parsed = decoded.isEmpty() ? parsed + used : 0;
        if (!inBody) {
            headBytes = (inHead ? headBytes : 0) + used;
            // Some clients send an empty line after a body (RFC 9112, 2.2). That starts no request.
            inHead = headBytes > 2;
        } else {
            longestChunkLine = Math.max(longestChunkLine, used - decodedBodyBytes());
        }
        releaseIfEmpty();
        return used > 0 || !decoded.isEmpty();
    }

    private int decodedBodyBytes() {
        int size = 0;
        for (int i = 0; i < decoded.size(); i++) {
            size += decoded.get(i) instanceof HttpContent piece
                    ? piece.content().readableBytes()
                    : 0;
        }
        return size;
    }

    private boolean decodeFastHead() {
        FastHeadParser fast = FastHeadParser.of(bytes);
        HttpMessage head = requests ? fast.request() : fast.response(headOnly);
        if (head == null) {
            return false;
        }
        framing = fast.framing();
        headBytes = fast.size();
        remaining = fast.bodyLength();
        parsed = 0;
        give(head, false);
        endFollows = remaining == 0 && framing != BodyFraming.CHUNKED;
        bytes.skipBytes(headBytes);
        releaseIfEmpty();
        return true;
    }

    private boolean decodeFastChunk() {
        HttpContent chunk = FastChunkParser.next(bytes);
        if (chunk != null) {
            give(chunk, !chunk.content().isReadable());
            releaseIfEmpty();
        }
        return chunk != null;
    }

    private void releaseIfEmpty() {
        if (!bytes.isReadable()) {
            bytes.release();
            bytes = Unpooled.EMPTY_BUFFER;
        }
    }

    /** Without this, a few bytes would pin a whole read buffer, and reads that each leave a few would pile up. */
    private void compact() {
        if (bytes.capacity() > 2L * bytes.readableBytes() + 64) {
            ByteBuf copy = context.alloc().buffer(unread()).writeBytes(bytes);
            bytes.release();
            bytes = copy;
        }
    }

    /** Lets go of spare room, and returns about how much memory is taken by bytes that have not been handed out. */
    public int keptBytes() {
        compact();
        // Twice: as fields, and in the parser's line buffer.
        int unfinished =
                decoder == null || parsed == 0 ? 0 : 2 * parsed + HeadLimits.FIELD_OVERHEAD_BYTES * decoder.fields();
        int lineBuffer = decoder == null ? 0 : 2 * longestChunkLine;
        return Math.max(unfinished, lineBuffer) + bytes.capacity();
    }

    /** Lets go of the parser, which takes 400 bytes, if it is between messages. The next one gets a new parser. */
    public void releaseIdleParser() {
        if (!inBody && !inHead) {
            decoder = null;
        }
    }

    /** The framing of the last head. */
    public BodyFraming framing() {
        return framing;
    }

    /** The size of the last head. */
    public int headBytes() {
        return headBytes;
    }

    /** Whether part of a head has arrived. */
    public boolean inHead() {
        return inHead || (!inBody && bytes.isReadable());
    }

    public int unread() {
        return bytes.readableBytes();
    }

    /** The first unread bytes, one char for each. */
    public String peek(int maxBytes) {
        return bytes.toString(bytes.readerIndex(), Math.min(maxBytes, unread()), StandardCharsets.ISO_8859_1);
    }

    /** Whether a head that failed had not even a valid first line. */
    public static boolean unrecognised(HttpObject failed) {
        return failed instanceof Http1Decoder.NoResponse;
    }

    /** Says whether the responses to come answer a HEAD. */
    public void headOnly(boolean headOnly) {
        this.headOnly = headOnly;
    }

    @Override
    public boolean bypassParser(HttpMessage head, long minBytes) {
        // A head with no body to follow, such as the answer to a HEAD, is parsed along with its end.
        long length = !raw && framing == BodyFraming.LENGTH && ready == null && taken == decoded.size()
                ? (decoder == null ? remaining : HttpUtil.getContentLength(head, 0L))
                : 0;
        if (length < minBytes) {
            return false;
        }
        remaining = length;
        decoder = null;
        return true;
    }

    @Override
    public long remaining() {
        return remaining;
    }

    @Override
    public void bypassed(long count) {
        remaining -= count;
        if (remaining == 0) {
            give(LastHttpContent.EMPTY_LAST_CONTENT, true);
        }
    }

    /** Stops parsing: all that follows the last message comes as pieces of body. */
    public void tunnel() {
        raw = true;
        ready = null;
        decoder = null;
        decoded.clear();
        taken = 0;
    }

    public void release() {
        decoder = null;
        if (ready != null) {
            ReferenceCountUtil.release(ready);
            ready = null;
        }
        while (taken < decoded.size()) {
            ReferenceCountUtil.release(decoded.get(taken++));
        }
        bytes.release();
        bytes = Unpooled.EMPTY_BUFFER;
    }
}
