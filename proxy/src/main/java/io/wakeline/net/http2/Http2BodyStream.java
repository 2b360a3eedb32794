package io.wakeline.net.http2;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Stream;
import io.wakeline.net.HeadLimits;
import io.wakeline.net.WriteBufferBudget;

/**
 * One HTTP/2 stream as a sink and a source of body bytes. Flow control passes through it: the peer gets its window back
 * only while the reader takes more, and the writer is told to pause while the peer's window keeps bytes waiting.
 */
public abstract class Http2BodyStream {
    private static final int PAUSE_BYTES = 64 * 1024;

    /**
     * A stream outlives its exchange until its end has left, and no other budget knows of it then. This is a few times
     * what it takes, because that is all heap, of which held requests may have half.
     */
    private static final int ENDING_STREAM_BYTES = 4096;

    private final Http2Session session;
    private final Http2Stream stream;
    private final WriteBufferBudget.Account account;
    private int queued;
    private int borrowed;
    private int withheld;
    private boolean paused;
    private boolean reading = true;
    private boolean awaitsReadComplete;
    private boolean sentEnd;
    private boolean closed;

    /** {@code client} stands for the client's connection, as in {@link WriteBufferBudget.Account#ownedBy}. */
    protected Http2BodyStream(Http2Session session, Http2Stream stream, Object client) {
        this.account = session.writeBudget.account(this::overflow).ownedBy(client);
        this.session = session;
        this.stream = stream;
        stream.setProperty(session.key, this);
    }

    /** Any HEADERS but the one with which the peer opened the stream. */
    protected abstract void onHeaders(Http2Headers headers, boolean end);

    /** Takes over a piece of the body. */
    protected abstract void onContent(HttpContent content);

    protected abstract void onReadComplete();

    protected abstract void onWritable();

    /** The stream is gone, for whatever reason. */
    protected abstract void onClosed();

    /** What waits to be written must make room. The stream is reset next. */
    protected abstract void onOverflow();

    protected void resetRead(long code) {}

    /** Netty has rejected a frame of this stream, and resets it next. */
    protected void invalidRead(Throwable why) {}

    protected final int id() {
        return stream.id();
    }

    protected final Http2Stream stream() {
        return stream;
    }

    /** Our side's last frame has been written by a short cut. */
    protected final void endedElsewhere() {
        sentEnd = true;
    }

    protected final boolean sentEnd() {
        return sentEnd;
    }

    public final boolean writable() {
        return !paused;
    }

    public final void reading(boolean on) {
        reading = on;
        if (on && withheld > 0 && !closed) {
            int bytes = withheld;
            withheld = 0;
            try {
                session.decoder().flowController().consumeBytes(stream, bytes);
            } catch (Http2Exception e) {
                session.onError(session.context(), false, e);
            }
            session.flushSoon();
        }
    }

    /** Takes memory, if there is some to spare, until it is repaid or the stream closes. */
    protected final boolean borrow(int bytes) {
        boolean lent = !closed && session.writeBudget.borrow(bytes);
        borrowed += lent ? bytes : 0;
        return lent;
    }

    protected final void repay(int bytes) {
        if (bytes > 0 && !closed) {
            borrowed -= bytes;
            session.writeBudget.repay(bytes);
        }
    }

    /** Lets the peer send this much further ahead, if the memory can be borrowed. */
    protected final boolean growWindow(int bytes) {
        if (!borrow(bytes)) {
            return false;
        }
        try {
            session.decoder().flowController().incrementWindowSize(stream, bytes);
        } catch (Http2Exception e) {
            session.onError(session.context(), false, e);
        }
        return true;
    }

    private void overflow() {
        onOverflow();
        reset(Http2Error.INTERNAL_ERROR);
    }

    protected final void writeHeaders(Http2Headers headers, boolean end) {
        if (!closed && !sentEnd) {
            sentEnd = end;
            int size = HeadLimits.memoryOf(headers);
            ChannelHandlerContext context = session.context();
            // Counted too, or a flood of 1xx responses would pile up without limit.
            track(session.encoder().writeHeaders(context, id(), headers, 0, end, context.newPromise()), size, end);
        }
    }

    /** Takes over a piece of the body. */
    protected final void writeContent(HttpContent content) {
        HttpHeaders trailers = content instanceof LastHttpContent last ? last.trailingHeaders() : null;
        boolean end = trailers != null && trailers.isEmpty();
        int size = content.content().readableBytes();
        if (closed || sentEnd || (size == 0 && !end)) {
            content.release();
        } else {
            sentEnd = end;
            ChannelHandlerContext context = session.context();
            ByteBuf bytes = content.content();
            track(session.encoder().writeData(context, id(), bytes, 0, end, context.newPromise()), size, end);
        }
        if (trailers != null && !end) {
            writeHeaders(Http2HeaderConverter.toWire(trailers), true);
        }
    }

    private void track(ChannelFuture write, int bytes, boolean end) {
        int size = bytes + (end ? ENDING_STREAM_BYTES : WriteBufferBudget.BYTES_FOR_A_WRITE);
        queued += size;
        account.add(size);
        paused |= !end && queued >= pauseBytes();
        session.flushSoon();
        write.addListener(done -> {
            queued -= size;
            account.remove(size);
            if (closed || !done.isSuccess()) {
                return;
            }
            if (end) {
                session.context().executor().execute(this::onAllSent);
            } else if (paused && queued < pauseBytes() / 2) {
                paused = false;
                onWritable();
            }
        });
    }

    private int pauseBytes() {
        return session.writeBudget.underPressure() ? PAUSE_BYTES / 16 : PAUSE_BYTES;
    }

    /** Our side's end has left, and the peer's has not come yet. */
    protected void onAllSent() {}

    /** Sends what the window allows, and then breaks the stream off. */
    protected final void reset(Http2Error why) {
        if (!closed && queued > 0) {
            session.flushNow();
        }
        if (!closed) {
            session.resetNow(session.context(), stream, why);
            session.flushSoon();
        }
    }

    /** Has {@link #onReadComplete} called once the connection has read all there is. */
    protected final void awaitReadComplete() {
        if (!awaitsReadComplete) {
            awaitsReadComplete = true;
            session.awaitingReadComplete.add(this);
        }
    }

    final void readComplete() {
        awaitsReadComplete = false;
        onReadComplete();
    }

    final void headersRead(Http2Headers headers, boolean end) {
        awaitReadComplete();
        onHeaders(headers, end);
    }

    /** Returns how much of the window the peer gets back now. */
    final int dataRead(ByteBuf data, boolean end) {
        awaitReadComplete();
        int size = data.readableBytes();
        // Copied, because a slice would pin a whole read buffer while its reader is stalled.
        ByteBuf own = size == 0
                ? Unpooled.EMPTY_BUFFER
                : session.context().alloc().ioBuffer(size).writeBytes(data, data.readerIndex(), size);
        onContent(end ? new DefaultLastHttpContent(own, EmptyHttpHeaders.INSTANCE) : new DefaultHttpContent(own));
        if (reading || closed) {
            return size;
        }
        withheld += size;
        return 0;
    }

    final void closed() {
        repay(borrowed);
        closed = true;
        onClosed();
    }
}
