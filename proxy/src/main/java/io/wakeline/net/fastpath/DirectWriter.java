package io.wakeline.net.fastpath;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Writes straight to a socket's file descriptor, which spares a small message Netty's queue and promise. It is a base
 * class so that a connection needs no further object. Belongs to its channel's event loop.
 */
public abstract class DirectWriter {
    protected final ChannelHandlerContext context;
    private final @Nullable Socket socket;
    private final boolean nextToSocket;

    /** No handler that changes the bytes may be put ahead of this one later. */
    protected DirectWriter(ChannelHandlerContext context) {
        this.context = context;
        this.nextToSocket = context.pipeline().firstContext() == context;
        this.socket = context.channel() instanceof UnixChannel unix && unix.fd() instanceof Socket fd ? fd : null;
    }

    /** Returns whether the socket took all. What is still readable must go through the pipeline. */
    protected final boolean sendDirectly(ByteBuf bytes) {
        if (socket == null || !bytes.hasMemoryAddress() || !nextToSocket() || !nothingWaits()) {
            return false;
        }
        try {
            bytes.skipBytes(socket.sendAddress(bytes.memoryAddress(), bytes.readerIndex(), bytes.writerIndex()));
        } catch (IOException broken) {
            return false; // The channel's own write fails too, and tells its handlers.
        }
        return !bytes.isReadable();
    }

    /** The same for a message that is being put together. */
    protected final boolean sendDirectly(MessageBuffer message) {
        if (socket == null || !nextToSocket() || !nothingWaits()) {
            return false;
        }
        try {
            message.sendTo(socket);
        } catch (IOException broken) {
            return false;
        }
        return message.size() == 0;
    }

    /** The socket is about to close. What is sent until then waits to share its packet with the FIN. */
    public final void holdForClose() {
        if (nextToSocket && context.channel() instanceof EpollSocketChannel epoll && nothingWaits()) {
            epoll.config().setTcpCork(true);
        }
    }

    /** Whether no handler ahead of this one, such as TLS, would change the bytes. */
    protected final boolean nextToSocket() {
        return nextToSocket;
    }

    protected final boolean isOpen() {
        return socket == null ? context.channel().isActive() : socket.isOpen();
    }

    protected boolean nothingWaits() {
        Channel channel = context.channel();
        return channel.isActive()
                && channel.bytesBeforeUnwritable() >= channel.config().getWriteBufferHighWaterMark();
    }
}
