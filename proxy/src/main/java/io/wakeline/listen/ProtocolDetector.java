package io.wakeline.listen;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.side.DeadlineTimer;
import io.wakeline.listen.client.ClientConnection;
import io.wakeline.listen.client.ClientConnections;
import io.wakeline.listen.client.ListenerContext;
import io.wakeline.listen.http1.Http1Connection;
import io.wakeline.listen.http2.Http2Connection;
import io.wakeline.net.NetworkErrors;
import io.wakeline.net.fastpath.DirectReader;
import java.util.concurrent.TimeUnit;

/** Waits for a connection's first bytes, which tell HTTP/2 from HTTP/1, and hands over to that protocol's handler. */
final class ProtocolDetector extends ChannelInboundHandlerAdapter implements ClientConnection, DirectReader.Handler {
    /** The start of HTTP/2's preface. No HTTP/1 request has this method (RFC 9113, 3.4). */
    private static final String PREFACE = "PRI ";

    private final ListenerContext listener;
    private final ConnectionInfo origin;
    private final Channel channel;
    private final DeadlineTimer timer;
    private final long accepted;
    private int matched;
    private boolean draining;

    ProtocolDetector(ListenerContext listener, ConnectionInfo origin, Channel channel) {
        this.listener = listener;
        this.origin = origin;
        this.channel = channel;
        accepted = listener.loopContext().clock().nanos();
        timer = listener.loopContext().newTimer();
        timer.set(accepted + HEAD_NANOS, channel::close);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        int before = matched;
        int at = bytes.readerIndex();
        while (matched < PREFACE.length() && at < bytes.writerIndex() && bytes.getByte(at) == PREFACE.charAt(matched)) {
            matched++;
            at++;
        }
        if (matched < PREFACE.length() && at == bytes.writerIndex()) {
            bytes.release();
            return;
        }
        ChannelHandler next = matched == PREFACE.length()
                ? Http2Connection.of(listener, origin, timer)
                : new Http1Connection(listener, origin, timer);
        context.pipeline().replace(this, "http", next);
        if (before > 0) {
            context.fireChannelRead(ByteBufUtil.writeAscii(context.alloc(), PREFACE.substring(0, before)));
        }
        if (next instanceof DirectReader.Handler) {
            context.fireChannelRead(bytes);
        } else {
            ByteBuf copy = bytes.copy(); // Half a frame is kept, and would keep all of a direct read's buffer.
            bytes.release();
            context.fireChannelRead(copy);
        }
        if (draining) {
            ClientConnections.drainOne(channel);
        }
    }

    @Override
    public boolean takesDirectReads() {
        return true;
    }

    @Override
    public void drain() {
        draining = true;
        // Its first request may be on the way.
        timer.set(accepted + TimeUnit.SECONDS.toNanos(1), channel::close);
    }

    @Override
    public boolean shed(long ifIdleSince) {
        boolean idle = ifIdleSince - accepted > 0;
        if (idle) {
            channel.close();
        }
        return idle;
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            context.close();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        NetworkErrors.logUnlessNetwork(cause);
        context.close();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        timer.cancel();
    }
}
