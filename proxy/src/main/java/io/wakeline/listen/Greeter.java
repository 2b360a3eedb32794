package io.wakeline.listen;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.wakeline.exchange.Alarm;
import io.wakeline.exchange.Origin;
import io.wakeline.wire.Faults;
import java.util.concurrent.TimeUnit;

/** Waits for a connection's first bytes, which tell HTTP/2 from HTTP/1, and hands over to that protocol's handler. */
final class Greeter extends ChannelInboundHandlerAdapter implements Tenant {
    /** The start of HTTP/2's preface. No HTTP/1 request has this method (RFC 9113, 3.4). */
    private static final String PREFACE = "PRI ";

    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Porch porch;
    private final Origin origin;
    private final Channel channel;
    private final Alarm alarm;
    private final long accepted;
    private int matched;

    Greeter(Porch porch, Origin origin, Channel channel) {
        this.porch = porch;
        this.origin = origin;
        this.channel = channel;
        accepted = porch.station().clock().nanos();
        alarm = new Alarm(porch.station().loop(), porch.station().clock());
        alarm.set(accepted + PATIENCE_NANOS, channel::close);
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
        context.pipeline()
                .replace(
                        this,
                        null,
                        matched == PREFACE.length()
                                ? Http2Connection.of(porch, origin, alarm)
                                : new Http1Connection(porch, origin, alarm));
        if (before > 0) {
            context.fireChannelRead(ByteBufUtil.writeAscii(context.alloc(), PREFACE.substring(0, before)));
        }
        context.fireChannelRead(bytes);
    }

    @Override
    public void drain() {
        // Its first request may be on the way.
        alarm.set(accepted + TimeUnit.SECONDS.toNanos(1), channel::close);
    }

    @Override
    public boolean shed(long ifQuietSince) {
        boolean quiet = ifQuietSince - accepted > 0;
        if (quiet) {
            channel.close();
        }
        return quiet;
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            context.close();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        Faults.logUnlessNetwork(cause);
        context.close();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        alarm.cancel();
    }
}
