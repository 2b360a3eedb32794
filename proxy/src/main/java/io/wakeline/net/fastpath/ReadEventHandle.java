package io.wakeline.net.fastpath;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.IoEvent;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoEvent;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;
import io.netty.channel.unix.Socket;
import org.jspecify.annotations.Nullable;

/** Stands between epoll and one socket's channel, and offers its plain read events to the short cuts first. */
final class ReadEventHandle implements EpollIoHandle {
    /** How many reads the channel does itself after one that did not suit the {@link DirectReader}. */
    private static final int READS_AFTER_UNSUITED = 32;

    private final EpollIoHandle handle;
    private final Channel channel;
    private final Socket socket;
    private final BodySplicer splicer;
    private final DirectReader reader;
    private int readsLeftToChannel;
    private @Nullable ChannelHandlerContext first;
    private DirectReader.@Nullable Handler handler;

    ReadEventHandle(EpollIoHandle handle, BodySplicer splicer, DirectReader reader) {
        this.handle = handle;
        this.channel = ((Channel.Unsafe) handle).voidPromise().channel();
        this.socket = (Socket) handle.fd();
        this.splicer = splicer;
        this.reader = reader;
    }

    @Override
    public void handle(IoRegistration registration, IoEvent event) {
        if (!((EpollIoEvent) event).ops().equals(EpollIoOps.EPOLLIN) || !(splicer.trySplice(socket) || tryRead())) {
            handle.handle(registration, event);
        }
    }

    private boolean tryRead() {
        if (readsLeftToChannel > 0) {
            readsLeftToChannel--;
            return false;
        }
        if (first == null || first.isRemoved()) {
            first = channel.pipeline().firstContext();
            handler = first != null && first.handler() instanceof DirectReader.Handler direct ? direct : null;
        }
        if (first == null || handler == null || !handler.takesDirectReads() || !socket.isOpen()) {
            return false;
        }
        DirectReader.Result result = reader.read(socket, handler, first);
        if (result == DirectReader.Result.UNSUITED) {
            readsLeftToChannel = READS_AFTER_UNSUITED;
        }
        return result != DirectReader.Result.LEFT;
    }

    @Override
    public FileDescriptor fd() {
        return socket;
    }

    @Override
    public void registered() {
        handle.registered();
    }

    @Override
    public void unregistered() {
        splicer.forget(socket);
        handle.unregistered();
    }

    @Override
    public void close() throws Exception {
        handle.close();
    }

    Channel channel() {
        return channel;
    }
}
