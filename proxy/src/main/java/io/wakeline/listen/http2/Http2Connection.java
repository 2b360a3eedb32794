package io.wakeline.listen.http2;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.head.Navigation;
import io.wakeline.exchange.side.DeadlineTimer;
import io.wakeline.exchange.side.PinnedConnections;
import io.wakeline.listen.client.ClientConnection;
import io.wakeline.listen.client.LingeringClose;
import io.wakeline.listen.client.ListenerContext;
import io.wakeline.listen.client.MalformedRequest;
import io.wakeline.net.SocketBuffers;
import io.wakeline.net.WriteBufferBudget;
import io.wakeline.net.fastpath.Http2ResponseWriter;
import io.wakeline.net.http2.Http2InputPacer;
import io.wakeline.net.http2.Http2Session;
import java.util.concurrent.TimeUnit;

/** A client's HTTP/2 connection. Each of its streams is an {@link Http2ClientStream}. Belongs to its event loop. */
public final class Http2Connection extends Http2Session implements ClientConnection, Http2InputPacer.Decoder {
    private static final int MAX_STREAMS = 1000;

    /**
     * A client may give up 1,000 streams a second, and twice its stream limit at once. Past that it is read more slowly
     * and not closed, because an ingress whose own clients leave in droves looks the same as a reset flood.
     */
    private static final long NANOS_FOR_A_RESET = TimeUnit.MILLISECONDS.toNanos(1);

    private static final long RESET_BURST_NANOS = 2 * MAX_STREAMS * NANOS_FOR_A_RESET;

    final ListenerContext listener;
    final ConnectionInfo origin;
    private final DeadlineTimer timer;
    final PinnedConnections pins = new PinnedConnections();
    private final Runnable expire = this::expire;
    private final UploadWindowLimiter uploads;
    private Http2InputPacer pacer;
    private SocketBuffers buffers;
    private Http2ResponseWriter responses;
    private int requests;
    private long idleSince;
    private long throttledUntil;
    private boolean throttled;
    private boolean goAwayAnnounced;
    private boolean finalGoAwaySent;
    private boolean closing;

    @SuppressWarnings("NullAway.Init") // handlerAdded sets them before anything else runs
    private Http2Connection(Parts parts, ListenerContext listener, ConnectionInfo origin, DeadlineTimer timer) {
        super(parts, listener.writeBudget());
        this.listener = listener;
        this.origin = origin;
        this.timer = timer;
        uploads = new UploadWindowLimiter(this, listener.writeBudget());
        idleSince = now();
        throttledUntil = idleSince - RESET_BURST_NANOS;
        enforceStreamLimit(MAX_STREAMS);
        timer.set(idleSince + HEAD_NANOS, expire);
    }

    public static Http2Connection of(ListenerContext listener, ConnectionInfo origin, DeadlineTimer timer) {
        Http2Settings settings = new Http2Settings().maxConcurrentStreams(MAX_STREAMS);
        return build(true, settings, parts -> new Http2Connection(parts, listener, origin, timer));
    }

    @Override
    public void handlerAdded(ChannelHandlerContext added) throws Exception {
        WriteBufferBudget.Account backlog = listener.writeBudget().account(this::overflow);
        pacer = new Http2InputPacer(added, this, listener.readQueue(), backlog.ownedBy(origin));
        buffers = new SocketBuffers(added.channel(), listener.kernelBuffers(), this::overflow).ownedBy(origin);
        responses = new Http2ResponseWriter(added, connection(), backlog);
        super.handlerAdded(added);
    }

    @Override
    public void channelRead(ChannelHandlerContext ignored, Object message) {
        pacer.read((ByteBuf) message); // Flow control bounds what is sent, so its receive buffer needs no budget.
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ignored, Object event) {
        if (!(event instanceof ChannelInputShutdownEvent && pacer.closeAfterBacklog())) {
            super.userEventTriggered(context(), event);
        }
    }

    @Override
    public void decodePaced(ByteBuf bytes) {
        responses.decoding(true);
        try {
            decodeNow(context(), bytes);
        } finally {
            responses.decoding(false);
        }
    }

    /** Returns false unless the response could take the short cut. The body stays the caller's. */
    boolean writeWhole(Http2Stream stream, HttpResponse head, ByteBuf body) {
        try {
            flushSoon();
            return responses.write(stream, head, body);
        } catch (Http2Exception e) {
            onError(context(), true, e);
            return false;
        }
    }

    @Override
    public void flush(ChannelHandlerContext flushed) {
        responses.emit();
        super.flush(flushed);
    }

    @Override
    protected void settingsRead(Http2Settings settings) {
        responses.settingsRead(settings);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext ignored) {
        turnEnded();
    }

    @Override
    public void turnEnded() {
        pacer.readComplete();
        super.channelReadComplete(context());
    }

    @Override
    public void updateReading() {
        boolean on = !throttled && !pacer.full();
        context().channel().config().setAutoRead(on);
        buffers.reading(on);
    }

    @Override
    protected void flushed() {
        pacer.flushed();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext changed) throws Exception {
        buffers.writabilityChanged();
        super.channelWritabilityChanged(changed);
    }

    @Override
    public void overflow() {
        LingeringClose.resetOnClose(context().channel());
        context().close();
    }

    @Override
    protected void opened(Http2Stream stream, Http2Headers headers, boolean end) {
        newRequest(stream).open(headers, end);
        if (!end) {
            uploads.adjust(context());
        }
        if (listener.stopping()) {
            drain();
        }
    }

    @Override
    protected void settingsAcknowledged() throws Http2Exception {
        uploads.acknowledged();
    }

    @Override
    protected void headTooLarge(Http2Stream stream) {
        newRequest(stream).refuse(MalformedRequest.headersTooLarge(), Navigation.NONE);
    }

    private Http2ClientStream newRequest(Http2Stream stream) {
        requests++;
        return new Http2ClientStream(this, stream);
    }

    void requestEnded(boolean cancelled) {
        if (--requests == 0 && context().channel().isActive()) {
            idleSince = now();
            timer.set(idleSince + IDLE_NANOS, expire);
        }
        if (cancelled) {
            long now = now();
            throttledUntil = now + Math.max(throttledUntil - now, -RESET_BURST_NANOS) + NANOS_FOR_A_RESET;
            if (!throttled && throttledUntil - now > 0) {
                throttled = true;
                updateReading();
                resumeAfterThrottle();
            }
        }
    }

    private void resumeAfterThrottle() {
        long remaining = throttledUntil - now();
        if (remaining > 0) {
            context().executor().schedule(this::resumeAfterThrottle, remaining, TimeUnit.NANOSECONDS);
        } else {
            throttled = false;
            updateReading();
        }
    }

    private void expire() {
        if (requests == 0) {
            context().channel().close();
        }
    }

    @Override
    public boolean shed(long ifIdleSince) {
        boolean idle = connection().numActiveStreams() == 0 && ifIdleSince - idleSince > 0;
        if (idle) {
            context().channel().close();
        }
        return idle;
    }

    /** Two GOAWAYs a round trip apart, so that a request already on its way is still served (RFC 9113, 6.8). */
    @Override
    public void drain() {
        if (!goAwayAnnounced) {
            goAwayAnnounced = true;
            goAwayAfter(Integer.MAX_VALUE);
            encoder().writePing(context(), false, 0, context().newPromise());
            flushSoon();
            context().executor().schedule(this::pingAcknowledged, 1, TimeUnit.SECONDS);
        }
    }

    @Override
    protected void pingAcknowledged() {
        if (goAwayAnnounced && !finalGoAwaySent && context().channel().isActive()) {
            finalGoAwaySent = true;
            goAwayAfter(connection().remote().lastStreamCreated());
            flushSoon();
            streamClosed();
        }
    }

    private void goAwayAfter(int lastStream) {
        ChannelHandlerContext context = context();
        goAway(context, lastStream, Http2Error.NO_ERROR.code(), Unpooled.EMPTY_BUFFER, context.newPromise());
    }

    @Override
    protected void streamClosed() {
        if (finalGoAwaySent && !closing && connection().numActiveStreams() == 0) {
            closing = true;
            context().executor().execute(() -> {
                if (context().channel().isActive()) {
                    LingeringClose.after(context().writeAndFlush(Unpooled.EMPTY_BUFFER), context(), false);
                }
            });
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext inactive) throws Exception {
        timer.cancel();
        pins.close();
        pacer.release();
        buffers.release();
        super.channelInactive(inactive);
    }

    private long now() {
        return listener.loopContext().clock().nanos();
    }
}
