package io.wakeline.upstream;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.wakeline.exchange.side.ConnectionReuse;
import io.wakeline.exchange.side.PinnedConnection;
import io.wakeline.exchange.side.UpstreamSide;
import io.wakeline.net.NetworkErrors;
import io.wakeline.net.WriteBufferBudget;
import io.wakeline.net.fastpath.TlsCloseHandler;
import io.wakeline.net.http2.Http2Session;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP/2 connection to an instance. No stream starts before the instance's SETTINGS have told its stream limit, so
 * until then nothing has been sent that could not be sent elsewhere. Belongs to its event loop.
 */
final class Http2UpstreamConnection extends Http2Session implements PinnedConnection {
    /** What an instance may send before anyone has read it. A thousand streams that start together get 16 MiB. */
    static final int FIRST_WINDOW = 16 * 1024;

    /** Stream ids end at 2^31. */
    private static final int LAST_STREAM_ID = Integer.MAX_VALUE - 1000;

    private final Http2Pool pool;

    /** If not, it carries one request at a time, and is closed unless that request's client pins it. */
    private final boolean shared;

    private final List<UpstreamSide.Listener> waiting = new ArrayList<>();
    private Runnable closer = () -> {};
    private boolean everRead;
    private boolean settingsReceived;
    private boolean takesWebSockets;
    private @Nullable String protocolError;
    private int idleSweeps;

    private Http2UpstreamConnection(Parts parts, Http2Pool pool, WriteBufferBudget writeBudget, boolean shared) {
        super(parts, writeBudget);
        this.pool = pool;
        this.shared = shared;
    }

    static Http2UpstreamConnection of(Http2Pool pool, WriteBufferBudget writeBudget, boolean shared) {
        Http2Settings settings = new Http2Settings().pushEnabled(false).initialWindowSize(FIRST_WINDOW);
        return build(false, settings, parts -> new Http2UpstreamConnection(parts, pool, writeBudget, shared));
    }

    void connect(Connector connector) {
        closer = connector.connect(
                pool.instance.address(),
                Connector.CONNECT_TIMEOUT,
                channel -> {
                    if (pool.tls == null) {
                        established(channel);
                    } else {
                        secure(channel, pool.tls);
                    }
                },
                failure -> failWaiting(listener -> listener.notConnected(failure != Connector.Failure.LOCAL)));
    }

    private void secure(Channel channel, TlsTarget target) {
        TlsHandshake handshake = new TlsHandshake(channel, pool.instance, target, new TlsHandshake.Result() {
            @Override
            public void secured(TlsCloseHandler tls) {
                if ("h2".equals(tls.engine().getApplicationProtocol())) {
                    established(channel);
                } else {
                    channel.eventLoop().execute(channel::close);
                    failWaiting(Http2UpstreamConnection::sendOverHttp1);
                }
            }

            @Override
            public void failed(Consumer<UpstreamSide.Listener> report) {
                failWaiting(report);
            }
        });
        closer = handshake::cancel;
        handshake.start(true);
    }

    private static void sendOverHttp1(UpstreamSide.Listener listener) {
        listener.needsHttp1();
        listener.flush();
    }

    private void established(Channel channel) {
        closer = channel::close;
        channel.pipeline().addLast(this);
    }

    boolean overTls() {
        return pool.tls != null;
    }

    boolean hasRoom(int guessedLimit) {
        if (!settingsReceived) {
            return waiting.size() < guessedLimit;
        }
        return context().channel().isActive()
                && !connection().goAwayReceived()
                && !connection().goAwaySent()
                && connection().local().canOpenStream()
                && connection().local().lastStreamCreated() < LAST_STREAM_ID;
    }

    void assign(UpstreamSide.Listener listener) {
        idleSweeps = 0;
        if (!settingsReceived) {
            waiting.add(listener);
            listener.connecting(() -> waiting.remove(listener));
            return;
        }
        if (!takesWebSockets && WebSocketOverHttp2.opensWebSocket(listener.request())) {
            listener.needsHttp1(); // Most h2c servers take that on the same port.
            return;
        }
        try {
            listener.connected(new Http2UpstreamStream(this, openStream(), listener));
        } catch (Http2Exception e) {
            context().channel().close();
            listener.notConnected(false);
        }
    }

    /** A stream's request and response are both complete. */
    void served(UpstreamSide.Listener listener) {
        if (listener.reuse() == ConnectionReuse.PINNED && listener.keeps(this)) {
            pool.pins.add(this);
        }
    }

    @Override
    public boolean open() {
        return hasRoom(0);
    }

    @Override
    public void resume(UpstreamSide.Listener listener) {
        pool.pins.remove(this);
        if (TlsTarget.suits(pool.tls, listener)) {
            assign(listener);
        } else {
            close();
            listener.notConnected(false);
        }
    }

    @Override
    public void close() {
        pool.closed(this);
        closer.run();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
        boolean first = !everRead;
        everRead = true;
        if (first && !overTls() && UnexpectedTlsCheck.check(pool.instance, (ByteBuf) bytes)) {
            ((ByteBuf) bytes).release();
            protocolError = UnexpectedTlsCheck.CAUSE;
            context.close();
        } else {
            super.channelRead(context, bytes);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) throws Exception {
        if (pool.tls != null && !everRead && protocolError == null) {
            protocolError = LateRefusal.check(pool.instance, pool.tls, cause);
        }
        super.exceptionCaught(context, cause);
    }

    @Override
    protected void settingsRead(Http2Settings settings) {
        takesWebSockets |= Long.valueOf(1).equals(settings.get(WebSocketOverHttp2.SETTING));
        if (settingsReceived) {
            return;
        }
        settingsReceived = true;
        pool.streamLimit(connection().local().maxActiveStreams());
        boolean useless = !hasRoom(0);
        for (UpstreamSide.Listener listener : takeWaiting()) {
            if (useless) {
                listener.notConnected(true);
            } else if (listener.waiting()) {
                if (shared) {
                    pool.dial(listener);
                } else {
                    assign(listener);
                }
                listener.flush();
            }
        }
    }

    @Override
    protected void opened(Http2Stream stream, Http2Headers headers, boolean end) {
        context().channel().close(); // Pushing is turned off.
    }

    @Override
    protected void streamClosed() {
        idleSweeps = 0;
        if (connection().goAwayReceived() && connection().numActiveStreams() == 0) {
            context().executor().execute(closer); // The instance is waiting for this before it exits.
        } else if (!shared) {
            context().executor().execute(this::closeIfUnused);
        }
    }

    private void closeIfUnused() {
        if (unused()) {
            close();
        }
    }

    private boolean unused() {
        return waiting.isEmpty() && connection().numActiveStreams() == 0 && !pool.pins.contains(this);
    }

    /** How the instance broke the protocol, if it did, which a retry would not fix. */
    @Nullable
    String protocolError() {
        return protocolError;
    }

    void sweep() {
        if (unused() && ++idleSweeps >= ConnectionPool.IDLE_SWEEPS) {
            close();
        }
    }

    @Override
    protected void onConnectionError(
            ChannelHandlerContext context, boolean outbound, Throwable cause, @Nullable Http2Exception error) {
        if (protocolError == null && !outbound && error != null) {
            protocolError = settingsReceived || overTls()
                    ? "the app broke the rules of HTTP/2: " + NetworkErrors.describe(error)
                    : "the app did not answer in HTTP/2, though its protocol is h2c";
        }
        super.onConnectionError(context, outbound, cause, error);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) throws Exception {
        // One that answered in another protocol will not do better next time.
        String cause = protocolError;
        failWaiting(cause != null ? listener -> listener.failed(true, cause) : listener -> listener.notConnected(true));
        super.channelInactive(context);
    }

    private void failWaiting(Consumer<UpstreamSide.Listener> report) {
        pool.closed(this);
        takeWaiting().stream().filter(UpstreamSide.Listener::waiting).forEach(report);
    }

    private List<UpstreamSide.Listener> takeWaiting() {
        List<UpstreamSide.Listener> taken = List.copyOf(waiting);
        waiting.clear();
        return taken;
    }
}
