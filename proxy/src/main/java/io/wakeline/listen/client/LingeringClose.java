package io.wakeline.listen.client;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.PromiseNotifier;
import io.wakeline.net.fastpath.TlsCloseHandler;
import java.util.concurrent.TimeUnit;

/**
 * Closes a connection without losing the response. Closing while the client still sends would reset it, and a reset
 * discards what the client has not read yet (RFC 9112, 9.6). So our side ends first, and input is dropped for a while.
 */
public final class LingeringClose extends ChannelInboundHandlerAdapter {
    private static final int QUIET_SECONDS = 2;
    private static final int MAX_CHECKS = 15;
    private static final int SEND_MINUTES = 5;

    private boolean sawInput;
    private boolean inputEnded;
    private boolean lingering;
    private long lingeringSince;

    private LingeringClose() {}

    /** Closes after {@code sent}: at once if the client is {@code quiet}, that is, has nothing left to send. */
    public static void after(ChannelFuture written, ChannelHandlerContext context, boolean quiet) {
        ChannelFuture sent = withCloseNotify(written, context);
        if (quiet && sent.isDone()) {
            context.close();
            return;
        }
        Channel channel = context.channel();
        LingeringClose closing = new LingeringClose();
        channel.pipeline().addFirst(closing);
        channel.config().setAutoRead(true);
        Future<?> timeout = channel.eventLoop().schedule(() -> channel.close(), SEND_MINUTES, TimeUnit.MINUTES);
        channel.closeFuture().addListener(closed -> timeout.cancel(false));
        sent.addListener(done -> {
            if (quiet || closing.inputEnded || !done.isSuccess()) {
                channel.close();
            } else {
                closing.lingering = true;
                closing.lingeringSince = System.nanoTime();
                ((DuplexChannel) channel).shutdownOutput();
                closing.checkLater(channel, 1);
            }
        });
    }

    public static void endOutput(ChannelHandlerContext context) {
        withCloseNotify(context.newSucceededFuture(), context)
                .addListener(sent -> ((DuplexChannel) context.channel()).shutdownOutput());
    }

    /** On TLS, follows what was written with close_notify, without which the client must take it for cut short. */
    private static ChannelFuture withCloseNotify(ChannelFuture written, ChannelHandlerContext context) {
        TlsCloseHandler tls = context.pipeline().get(TlsCloseHandler.class);
        if (tls == null) {
            return written;
        }
        ChannelPromise sent = context.newPromise();
        written.addListener(done -> PromiseNotifier.cascade(false, tls.endOutput(), sent));
        return sent;
    }

    public static void resetOnClose(Channel channel) {
        TlsCloseHandler tls = channel.pipeline().get(TlsCloseHandler.class);
        if (tls != null) {
            tls.cut();
        }
        if (channel.isOpen()) {
            channel.config().setOption(ChannelOption.SO_LINGER, 0);
        }
    }

    /** Closes now and returns true, if the client has had a moment to read the response. */
    boolean shed(Channel channel) {
        boolean done = lingering && System.nanoTime() - lingeringSince > ClientConnections.GRACE_NANOS;
        if (done) {
            channel.close();
        }
        return done;
    }

    private void checkLater(Channel channel, int count) {
        sawInput = false;
        Runnable check = () -> {
            if (sawInput && count < MAX_CHECKS) {
                checkLater(channel, count + 1);
            } else {
                channel.close();
            }
        };
        channel.eventLoop().schedule(check, QUIET_SECONDS, TimeUnit.SECONDS);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        sawInput = true;
        ReferenceCountUtil.release(bytes);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        inputEnded |= event instanceof ChannelInputShutdownEvent;
        if (inputEnded && lingering) {
            context.close();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.close();
    }
}
