package io.wakeline.net.fastpath;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandler;
import io.netty.channel.unix.Socket;
import org.jspecify.annotations.Nullable;

/**
 * Reads small messages straight from a socket's file descriptor into one buffer, and calls the handler itself. That
 * spares them Netty's allocator and pipeline. Each event loop has one, which belongs to it.
 *
 * <p>It is only ever a short cut: epoll is level-triggered, so whatever it leaves is still there for the channel.
 */
public final class DirectReader {
    /** A handler that may be read for when it is first in its pipeline. It does not keep a few bytes for long. */
    public interface Handler extends ChannelInboundHandler {
        /** False while it has paused reading, and once another handler may have been put ahead of it. */
        boolean takesDirectReads();
    }

    /** What came of a read. */
    enum Result {
        /** The event has been dealt with. */
        DONE,
        /** The same, but the socket's next reads are better sized by the channel. */
        UNSUITED,
        /** The channel is to read for itself. */
        LEFT
    }

    private static final int BYTES = 8 * 1024;

    private final BodySplicer splicer;
    private @Nullable ByteBuf spare;

    DirectReader(BodySplicer splicer) {
        this.splicer = splicer;
    }

    Result read(Socket socket, Handler handler, ChannelHandlerContext context) {
        try {
            ByteBuf buffer = spare == null ? context.alloc().directBuffer(BYTES, BYTES) : spare;
            spare = buffer;
            int size = buffer.hasMemoryAddress() ? socket.recvAddress(buffer.memoryAddress(), 0, BYTES) : -1;
            if (size <= 0) {
                return size == 0 ? Result.DONE : Result.LEFT;
            }
            spare = null;
            return deliver(buffer.setIndex(0, size), handler, context);
        } catch (Throwable thrown) {
            context.pipeline().fireExceptionCaught(thrown); // As after the channel's own read.
            return Result.DONE;
        }
    }

    private Result deliver(ByteBuf buffer, Handler handler, ChannelHandlerContext context) throws Exception {
        boolean full = !buffer.isWritable();
        splicer.spliceStarted = false;
        try {
            handler.channelRead(context, buffer.retain());
            if (context.isRemoved()) {
                context.pipeline().fireChannelReadComplete();
            } else {
                handler.channelReadComplete(context);
            }
        } finally {
            // A receiver that keeps a part keeps all of the buffer.
            if (buffer.refCnt() == 1) {
                spare = buffer;
            } else {
                buffer.release();
            }
        }
        return spare == null || (full && !splicer.spliceStarted) ? Result.UNSUITED : Result.DONE;
    }

    void close() {
        if (spare != null) {
            spare.release();
            spare = null;
        }
    }
}
