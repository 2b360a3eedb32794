package io.wakeline.net.fastpath;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.ssl.SslHandler;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Makes a TLS connection end the way a plain one does, so that the handlers after it need not tell them apart: the
 * peer's close_notify reads as its FIN, and closing never waits. Belongs to its channel's event loop.
 */
public final class TlsCloseHandler extends SslHandler {
    /** As long as a client has for its headers. Netty's 10 s is short for the last of a burst of handshakes. */
    private static final int HANDSHAKE_SECONDS = 30;

    private static final String PLAIN_TEXT = "bad-request: this port speaks TLS. Use https://\n";
    private static final String PLAIN_ANSWER = "HTTP/1.1 400 Bad Request\r\nWakeline-Outcome: bad-request\r\n"
            + "Content-Type: text/plain\r\nConnection: close\r\nContent-Length: " + PLAIN_TEXT.length() + "\r\n\r\n"
            + PLAIN_TEXT;

    private @Nullable ChannelFuture closeNotify;
    private boolean begun;
    private boolean inputEnded;
    private boolean cut;

    public TlsCloseHandler(SSLEngine engine) {
        super(engine);
        begun = engine.getUseClientMode(); // Only a client is told that this port speaks TLS.
        setHandshakeTimeout(HANDSHAKE_SECONDS, TimeUnit.SECONDS);
    }

    /** Sends close_notify after all that was written, once, and completes when it has left. */
    public ChannelFuture endOutput() {
        if (closeNotify == null) {
            closeNotify = closeOutbound();
        }
        return closeNotify;
    }

    /** Withholds close_notify, which would vouch for a body that only the end of the connection delimits. */
    public void cut() {
        cut = true;
    }

    /** Whether the peer has sent close_notify. A FIN alone could come from anyone on the way, or from a crash. */
    public boolean inputComplete() {
        return sslCloseFuture().isSuccess();
    }

    /** Whether bytes have been read beyond those that were passed on, which go one record at a time. */
    public boolean hasUnreadInput() {
        return actualReadableBytes() > 0;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) throws Exception {
        super.handlerAdded(context);
        sslCloseFuture().addListener(notified -> {
            if (notified.isSuccess()) {
                // Later, so that the data which came with the alert is delivered first.
                context.executor().execute(() -> closeNotified(context));
            }
        });
    }

    private void closeNotified(ChannelHandlerContext context) {
        // TLS 1.2 has no half-close: the engine has answered, and refuses further writes.
        boolean outputEnded = closeNotify == null && engine().isOutboundDone();
        // An instance's close_notify can be what ends its answer, so it counts even if nothing more can be sent.
        if (!inputEnded
                && (engine().getUseClientMode()
                        || (!outputEnded && context.channel().isActive()))) {
            inputEnded = true;
            context.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        }
        if (outputEnded) {
            context.close();
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) throws Exception {
        if (event instanceof ChannelInputShutdownEvent) {
            if (inputEnded) {
                return;
            }
            inputEnded = true;
        }
        super.userEventTriggered(context, event);
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) throws SSLException {
        boolean plain = !begun && in.getByte(in.readerIndex()) >= 'A';
        begun = true;
        if (plain) {
            in.skipBytes(in.readableBytes());
            context.writeAndFlush(Unpooled.copiedBuffer(PLAIN_ANSWER, US_ASCII));
            context.close();
        } else {
            super.decode(context, in, out);
        }
    }

    /** Netty would wait for a peer that does not read, and then log a warning. */
    @Override
    public void close(ChannelHandlerContext context, ChannelPromise promise) {
        if (!cut && handshakeFuture().isSuccess() && context.channel().isActive()) {
            endOutput();
        }
        context.close(promise);
    }
}
