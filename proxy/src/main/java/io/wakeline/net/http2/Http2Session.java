package io.wakeline.net.http2;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelOutputShutdownEvent;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2ConnectionAdapter;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameAdapter;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.wakeline.net.NetworkErrors;
import io.wakeline.net.WriteBufferBudget;
import io.wakeline.net.fastpath.Http2CodecAdapter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP/2 connection in either role, whose streams are {@link Http2BodyStream}s. Belongs to its event loop.
 *
 * <p>The connection's receive window is too large to matter, so only a stream's own window ever stops it, and a stream
 * that is stalled or held blocks no other.
 */
public abstract class Http2Session extends Http2CodecAdapter {

    private static final int CONNECTION_WINDOW = 1 << 30;

    final WriteBufferBudget writeBudget;
    final Http2Connection.PropertyKey key;
    final List<Http2BodyStream> awaitingReadComplete = new ArrayList<>();
    private final Runnable flushNow = this::flushNow;
    private @Nullable ChannelHandlerContext context;
    private boolean flushPending;

    protected Http2Session(Parts parts, WriteBufferBudget writeBudget) {
        super(parts);
        this.writeBudget = writeBudget;
        key = connection().newKey();
        decoder().frameListener(new Frames());
        connection().addListener(new Http2ConnectionAdapter() {
            @Override
            public void onStreamClosed(Http2Stream stream) {
                Http2BodyStream body = stream.removeProperty(key);
                if (body != null) {
                    body.closed();
                }
                streamClosed();
            }
        });
    }

    /** The peer has opened a stream. */
    protected abstract void opened(Http2Stream stream, Http2Headers headers, boolean end);

    protected abstract void streamClosed();

    protected void settingsRead(Http2Settings settings) {}

    protected void settingsAcknowledged() throws Http2Exception {}

    protected void pingAcknowledged() {}

    protected void flushed() {}

    protected final ChannelHandlerContext context() {
        return Objects.requireNonNull(context);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext added) throws Exception {
        context = added;
        super.handlerAdded(added);
        Http2Stream whole = connection().connectionStream();
        int more = CONNECTION_WINDOW - decoder().flowController().windowSize(whole);
        decoder().flowController().incrementWindowSize(whole, more);
        flushSoon();
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext ignored) {
        for (int i = 0; i < awaitingReadComplete.size(); i++) {
            awaitingReadComplete.get(i).readComplete();
        }
        awaitingReadComplete.clear();
        endRead();
        flushSoon();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ignored, Object event) {
        if (event instanceof ChannelInputShutdownEvent || event instanceof ChannelOutputShutdownEvent) {
            context().close(); // Without window updates or acknowledgements, half a connection is of no use.
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ignored, Throwable cause) throws Exception {
        if (Http2CodecUtil.getEmbeddedHttp2Exception(cause) != null) {
            super.exceptionCaught(context(), cause);
        } else {
            NetworkErrors.logUnlessNetwork(cause);
            context().close();
        }
    }

    @Override
    protected void onConnectionError(
            ChannelHandlerContext ignored, boolean outbound, Throwable cause, @Nullable Http2Exception error) {
        if (error == null) {
            NetworkErrors.logUnlessNetwork(cause);
        }
        super.onConnectionError(context(), outbound, cause, error);
    }

    @Override
    protected void onStreamError(
            ChannelHandlerContext ignored, boolean outbound, Throwable cause, Http2Exception.StreamException error) {
        Http2BodyStream body = body(error.streamId());
        if (body != null && !outbound) {
            body.invalidRead(error);
        }
        super.onStreamError(context(), outbound, cause, error);
    }

    /** Flushes after the loop's current batch of events, so that the frames of many streams share a write. */
    protected final void flushSoon() {
        if (!flushPending) {
            flushPending = true;
            context().executor().execute(flushNow);
        }
    }

    final void flushNow() {
        flushPending = false;
        if (context().channel().isActive()) {
            flush(context());
            flushed();
        }
    }

    private @Nullable Http2BodyStream body(int id) {
        Http2Stream stream = connection().stream(id);
        return stream == null ? null : stream.getProperty(key);
    }

    private final class Frames extends Http2FrameAdapter {
        @Override
        public void onHeadersRead(
                ChannelHandlerContext ignored,
                int id,
                Http2Headers headers,
                int dependency,
                short weight,
                boolean exclusive,
                int padding,
                boolean end) {
            Http2BodyStream body = body(id);
            if (body != null) {
                body.headersRead(headers, end);
            } else {
                opened(connection().stream(id), headers, end);
            }
        }

        @Override
        public int onDataRead(ChannelHandlerContext ignored, int id, ByteBuf data, int padding, boolean end) {
            Http2BodyStream body = body(id);
            return padding + (body == null ? data.readableBytes() : body.dataRead(data, end));
        }

        @Override
        public void onRstStreamRead(ChannelHandlerContext ignored, int id, long code) {
            Http2BodyStream body = body(id);
            if (body != null) {
                body.resetRead(code);
            }
        }

        @Override
        public void onSettingsRead(ChannelHandlerContext ignored, Http2Settings settings) {
            settingsRead(settings);
        }

        @Override
        public void onSettingsAckRead(ChannelHandlerContext ignored) throws Http2Exception {
            settingsAcknowledged();
        }

        @Override
        public void onPingAckRead(ChannelHandlerContext ignored, long data) {
            pingAcknowledged();
        }
    }
}
