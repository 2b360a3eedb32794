package io.wakeline.net.fastpath;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.internal.StringUtil;
import org.jspecify.annotations.Nullable;

/**
 * Parses the usual chunk of a response: one that has arrived whole, has no extension, and is not followed by trailers.
 * At any other, {@link Http1Decoder#inChunkedResponse} takes over, with which this must agree on all that it takes.
 */
public final class FastChunkParser {
    private static final int CRLF = '\r' << 8 | '\n';

    /** The most that cannot overflow an int. */
    private static final int SIZE_DIGITS = 7;

    private FastChunkParser() {}

    /** Consumes one chunk, or else nothing, and then gives null. */
    public static @Nullable HttpContent next(ByteBuf in) {
        int start = in.readerIndex();
        int end = in.writerIndex();
        int at = start;
        int size = 0;
        for (int digit;
                at < end && at - start < SIZE_DIGITS && (digit = StringUtil.decodeHexNibble(in.getByte(at))) >= 0;
                at++) {
            size = 16 * size + digit;
        }
        int data = at + 2;
        if (at == start || end - data < size + 2 || in.getShort(at) != CRLF || in.getShort(data + size) != CRLF) {
            return null;
        }
        in.readerIndex(data + size + 2);
        return size == 0 ? LastHttpContent.EMPTY_LAST_CONTENT : new DefaultHttpContent(in.retainedSlice(data, size));
    }
}
