package io.wakeline.net.http1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.LastHttpContent;
import io.wakeline.net.NameFilter;
import io.wakeline.net.WriteBufferBudget;
import io.wakeline.net.fastpath.DirectWriter;
import io.wakeline.net.fastpath.FlatHeaders;
import io.wakeline.net.fastpath.MessageBuffer;
import java.util.Iterator;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Writes HTTP/1 messages, one byte for each char. Netty's encoder would turn a target's non-ASCII bytes into UTF-8 a
 * second time. A head and a small body leave in one buffer. Belongs to its channel's event loop.
 */
public final class Http1Writer extends DirectWriter {
    /** Up to this size, copying a piece of body costs less than writing it as a buffer of its own. */
    private static final int COPY_BYTES = 8 * 1024;

    private static final int SMALL_BYTES = 1024;

    private final WriteBufferBudget.Account account;
    private @Nullable MessageBuffer pending;
    private boolean unflushed;
    /** Whether the channel may still have some of what was written. Nothing else writes to a plain one. */
    private boolean queued = true;

    private boolean chunked;

    public Http1Writer(ChannelHandlerContext context, WriteBufferBudget.Account account) {
        super(context);
        this.account = account;
    }

    public Http1Writer text(CharSequence text) {
        pending().append(text);
        return this;
    }

    public void endLine() {
        pending().append('\r', '\n');
    }

    public void field(CharSequence name, CharSequence value) {
        MessageBuffer out = pending();
        out.append(name);
        out.append(':', ' ');
        out.append(value);
        out.append('\r', '\n');
    }

    /** For a name that HTTP/2 had in lower case. Small servers look for {@code Content-Length} as it is spelled. */
    public void capitalisedField(CharSequence name, CharSequence value) {
        MessageBuffer out = pending();
        int start = out.size();
        out.append(name);
        out.capitalise(start);
        field("", value);
    }

    /** Those that {@code passes}, which is asked only about names that {@code doubtful} may contain. */
    public void fields(FlatHeaders headers, NameFilter doubtful, BiPredicate<CharSequence, CharSequence> passes) {
        headers.writeTo(pending(), doubtful, passes);
    }

    public void fields(HttpHeaders headers) {
        if (headers instanceof FlatHeaders flat) {
            flat.writeTo(pending());
            return;
        }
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
                pending().append(bytes);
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
        if (pending != null && pending.size() > COPY_BYTES + SMALL_BYTES) {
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

    /** Spares most messages a look at the channel's queue. */
    @Override
    protected boolean nothingWaits() {
        queued = queued && !super.nothingWaits();
        return !queued && isOpen();
    }

    public boolean writable() {
        return (!queued && nextToSocket() && isOpen()) || context.channel().isWritable();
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
        if (nextToSocket() && allSent()) {
            return context.newSucceededFuture();
        }
        queued = true;
        emit();
        unflushed = false;
        return context.writeAndFlush(Unpooled.EMPTY_BUFFER);
    }

    public void release() {
        if (pending != null) {
            pending.recycle();
            pending = null;
        }
    }

    private MessageBuffer pending() {
        if (pending == null) {
            pending = MessageBuffer.take();
        }
        return pending;
    }

    private void emit() {
        if (pending != null) {
            ByteBuf full = pending.copy(context.alloc());
            release();
            write(full);
        }
    }

    private void write(ByteBuf bytes) {
        unflushed = true;
        queued = true;
        Channel channel = context.channel();
        int size = bytes.readableBytes() + WriteBufferBudget.BYTES_FOR_A_WRITE;
        // A small message with little ahead of it is the common case, and not worth a listener.
        boolean small = size <= 2 * SMALL_BYTES
                && channel.bytesBeforeUnwritable() > channel.config().getWriteBufferHighWaterMark() - SMALL_BYTES;
        ChannelFuture written = context.write(bytes);
        if (!small) {
            account.add(size);
            written.addListener(done -> account.remove(size));
        }
    }
}
