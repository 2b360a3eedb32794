package io.wakeline.net.http2;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.wakeline.net.WriteBufferBudget;
import io.wakeline.net.fastpath.FairReadQueue;
import java.util.ArrayDeque;

/**
 * Hands what an HTTP/2 client sends to the decoder a turn at a time. A request can be 13 bytes, so one read may hold
 * thousands, and Netty would decode them all before any answer left. Belongs to the connection's event loop.
 *
 * <p>Input that waits for its turn is charged to the {@link WriteBufferBudget}. So do frames that are taken while the
 * client is not reading, because Netty may have queued an acknowledgement or a reset for each.
 */
public final class Http2InputPacer {
    /** The connection that is paced. */
    public interface Decoder {
        /** Takes over the bytes. */
        void decodePaced(ByteBuf bytes);

        /** A turn has ended that came from the queue, and so gets no read-complete event. */
        void turnEnded();

        /** {@link #full} has changed. */
        void updateReading();

        /** What the connection keeps must make room. */
        void overflow();
    }

    private static final int FRAMES_IN_A_TURN = 64;

    /** A hundred floods can arrive in one poll, and all else waits for their first turns. */
    private static final int FRAMES_WHEN_OTHERS_WAIT = 8;

    /** Nothing is flushed until every socket of a poll has been read. This many carry a new client's first request. */
    private static final int FRAMES_UNDER_PRESSURE = 4;

    /** Far more than a client can send in good faith without reading. */
    private static final int MAX_UNREAD_FRAMES = 64 * 1024;

    private final ChannelHandlerContext context;
    private final Decoder decoder;
    private final FairReadQueue queue;
    private final WriteBufferBudget.Account account;
    private final FrameBoundaryScanner counter = new FrameBoundaryScanner();
    private final ArrayDeque<ByteBuf> backlog = new ArrayDeque<>(2);
    private int turnBegan;
    private int flushedUpTo;
    private int unreadFrames;
    private boolean full;
    private boolean inputEnded;

    public Http2InputPacer(
            ChannelHandlerContext context, Decoder decoder, FairReadQueue queue, WriteBufferBudget.Account account) {
        this.context = context;
        this.decoder = decoder;
        this.queue = queue;
        this.account = account;
    }

    /** Whether reading should pause. Not until a second read has to wait, since a pause costs two system calls. */
    public boolean full() {
        return full;
    }

    /** Takes over bytes that have arrived. */
    public void read(ByteBuf bytes) {
        if (!backlog.isEmpty()) {
            keep(bytes);
            setFull(true);
            return;
        }
        int size = nextBytes(bytes, framesOnArrival());
        if (size == bytes.readableBytes()) {
            decoder.decodePaced(bytes);
        } else {
            ByteBuf now = bytes.readRetainedSlice(size);
            keep(bytes);
            queue.add(this::takeTurn);
            decoder.decodePaced(now);
        }
    }

    /** The client has sent its last byte. Returns false if nothing waits, and the caller is to close now. */
    public boolean closeAfterBacklog() {
        inputEnded = true;
        return !backlog.isEmpty();
    }

    private int framesOnArrival() {
        if (account.underPressure()) {
            return FRAMES_UNDER_PRESSURE;
        }
        return queue.isEmpty() ? FRAMES_IN_A_TURN : FRAMES_WHEN_OTHERS_WAIT;
    }

    public void readComplete() {
        turnBegan = counter.frames();
    }

    private int nextBytes(ByteBuf bytes, int framesInTurn) {
        return counter.advance(bytes, framesInTurn - (counter.frames() - turnBegan));
    }

    private void keep(ByteBuf bytes) {
        backlog.add(bytes);
        account.add(cost(bytes));
    }

    private static int cost(ByteBuf bytes) {
        return bytes.capacity() + WriteBufferBudget.BYTES_FOR_A_WRITE;
    }

    private void takeTurn() {
        if (backlog.isEmpty()) {
            return; // The connection has closed.
        }
        turnBegan = counter.frames();
        for (boolean whole = true; whole && !backlog.isEmpty(); ) {
            ByteBuf bytes = backlog.element();
            int size = nextBytes(bytes, FRAMES_IN_A_TURN);
            whole = size == bytes.readableBytes();
            if (whole) {
                account.remove(cost(backlog.remove()));
            }
            decoder.decodePaced(whole ? bytes : bytes.readRetainedSlice(size));
        }
        try {
            decoder.turnEnded();
        } catch (RuntimeException thrown) {
            context.pipeline().fireExceptionCaught(thrown); // As after a read that throws.
        }
        if (!backlog.isEmpty()) {
            queue.add(this::takeTurn);
        } else if (inputEnded) {
            context.close();
        } else {
            setFull(false);
        }
    }

    private void setFull(boolean now) {
        if (full != now) {
            full = now;
            decoder.updateReading();
        }
    }

    /** Charges for the frames since the last flush, until all that this one has left behind is sent. */
    public void flushed() {
        int frames = counter.frames() - flushedUpTo;
        flushedUpTo += frames;
        Channel channel = context.channel();
        if (frames == 0
                || !channel.isActive()
                || channel.bytesBeforeUnwritable() >= channel.config().getWriteBufferHighWaterMark()) {
            return;
        }
        int bytes = (frames + 1) * 2 * WriteBufferBudget.BYTES_FOR_A_WRITE;
        unreadFrames += frames;
        account.add(bytes);
        context.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> {
            unreadFrames -= frames;
            account.remove(bytes);
        });
        if (unreadFrames > MAX_UNREAD_FRAMES) {
            decoder.overflow();
        }
    }

    public void release() {
        while (!backlog.isEmpty()) {
            ByteBuf bytes = backlog.remove();
            account.remove(cost(bytes));
            bytes.release();
        }
    }
}
