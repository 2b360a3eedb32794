package io.wakeline.net.http1;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;
import io.wakeline.net.WriteBufferBudget;
import io.wakeline.net.fastpath.DirectWriter;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes HTTP/1 messages, one byte for each char. Netty's encoder would turn a target's non-ASCII bytes into UTF-8 a
 * second time. A head and a small body leave in one buffer. Belongs to its channel's event loop.
 */
public final class Http1Writer extends DirectWriter {
    private static final int CRLF = '\r' << 8 | '\n';
    private static final int COLON_SPACE = ':' << 8 | ' ';

    /** Up to this size, copying a piece of body costs less than writing it as a buffer of its own. */
    private static final int COPY_BYTES = 1024;

    private final WriteBufferBudget.Account account;
    private @Nullable ByteBuf pending;
    private boolean unflushed;
    private boolean chunked;

    public Http1Writer(ChannelHandlerContext context, WriteBufferBudget.Account account) {
        super(context);
        this.account = account;
    }

    public Http1Writer text(CharSequence text) {
        ByteBuf out = pending();
        if (text instanceof AsciiString ascii) {
            out.writeBytes(ascii.array(), ascii.arrayOffset(), ascii.length());
        } else {
            out.writeCharSequence(text, ISO_8859_1);
        }
        return this;
    }

    public void endLine() {
        pending().writeShort(CRLF);
    }

    public void field(CharSequence name, CharSequence value) {
        text(name).pending().writeShort(COLON_SPACE);
        text(value).endLine();
    }

    /** For a name that HTTP/2 had in lower case. Small servers look for {@code Content-Length} just as it is spelled. */
    public void capitalisedField(CharSequence name, CharSequence value) {
        ByteBuf out = pending();
        int start = out.writerIndex();
        field(name, value);
        for (int i = 0; i < name.length(); i++) {
            if (i == 0 || name.charAt(i - 1) == '-') {
                out.setByte(start + i, Character.toUpperCase(name.charAt(i)));
            }
        }
    }

    public void fields(HttpHeaders headers) {
        for (Iterator<Map.Entry<CharSequence, CharSequence>> all = headers.iteratorCharSequence(); all.hasNext(); ) {
            Map.Entry<CharSequence, CharSequence> field = all.next();
            field(field.getKey(), field.getValue());
        }
    }

    public void endHead(boolean chunkedBody) {
        chunked = chunkedBody;
        if (chunked) {
            field("Transfer-Encoding", HttpHeaderValues.CHUNKED);
        }
        endLine();
    }

    /** Takes over a piece of the body. Trailers pass only if it is chunked. */
    public void body(HttpContent content) {
        ByteBuf bytes = content.content();
        int size = bytes.readableBytes();
        boolean framed = chunked && size > 0;
        if (framed) {
            text(Integer.toHexString(size)).endLine();
        }
        if (size > COPY_BYTES) {
            emit();
            write(bytes);
        } else {
            if (size > 0) {
                pending().writeBytes(bytes, bytes.readerIndex(), size);
            }
            bytes.release();
        }
        if (framed) {
            endLine();
        }
        if (chunked && content instanceof LastHttpContent last) {
            text("0").endLine();
            fields(last.trailingHeaders());
            endLine();
        }
        if (pending != null && pending.readableBytes() > 8 * COPY_BYTES) {
            emit(); // Only what the channel has counts towards backpressure.
        }
    }

    public void flush() {
        if (pending != null && sendDirectly(pending)) {
            release();
        }
        emit();
        if (unflushed) {
            unflushed = false;
            context.flush();
        }
    }

    /** Flushes, and says whether the socket has taken all that was written. */
    public boolean allSent() {
        flush();
        return nothingWaits();
    }

    /** The socket, if the next bytes of body would reach it unchanged and at once. Null otherwise. */
    public @Nullable Channel spliceTarget() {
        // What the socket then refuses has to wait in memory, so under memory pressure small plain reads are better.
        return !chunked && nextToSocket() && !account.underPressure() && allSent() ? context.channel() : null;
    }

    /** Flushes, and completes when all that was written has left. */
    public ChannelFuture finish() {
        emit();
        unflushed = false;
        return context.writeAndFlush(Unpooled.EMPTY_BUFFER);
    }

    public void release() {
        if (pending != null) {
            pending.release();
            pending = null;
        }
    }

    private ByteBuf pending() {
        if (pending == null) {
            pending = context.alloc().ioBuffer(512);
        }
        return pending;
    }

    private void emit() {
        ByteBuf full = pending;
        if (full != null) {
            pending = null;
            write(full);
        }
    }

    private void write(ByteBuf bytes) {
        unflushed = true;
        Channel channel = context.channel();
        int size = bytes.readableBytes() + WriteBufferBudget.BYTES_FOR_A_WRITE;
        // A small message with little ahead of it is the common case, and not worth a listener.
        boolean small = size <= 2 * COPY_BYTES
                && channel.bytesBeforeUnwritable() > channel.config().getWriteBufferHighWaterMark() - COPY_BYTES;
        ChannelFuture written = context.write(bytes);
        if (!small) {
            account.add(size);
            written.addListener(done -> account.remove(size));
        }
    }
}
