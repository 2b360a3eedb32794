package io.wakeline.net.fastpath;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.AbstractHttp2ConnectionHandlerBuilder;
import io.netty.handler.codec.http2.Http2ConnectionDecoder;
import io.netty.handler.codec.http2.Http2ConnectionEncoder;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.wakeline.net.HeadLimits;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Netty's HTTP/2 handler, with each step that depends on how it works inside. Belongs to its event loop. */
public abstract class Http2CodecAdapter extends Http2ConnectionHandler {

    /** HPACK counts 32 more bytes for each field, and the request line is among the fields. */
    private static final int HEADER_LIST_BYTES =
            HeadLimits.HEADER_BYTES + HeadLimits.LINE_BYTES + 32 * HeadLimits.FIELDS;

    /** Netty logs each frame that it ignores, so a peer could fill the log. The field keeps the level from the GC. */
    private static final Logger CODEC_LOG = Logger.getLogger(Http2ConnectionHandler.class.getPackageName());

    static {
        CODEC_LOG.setLevel(Level.WARNING);
    }

    /** What Netty's builder makes for the handler's constructor. */
    public record Parts(Http2ConnectionDecoder decoder, Http2ConnectionEncoder encoder, Http2Settings settings) {}

    protected Http2CodecAdapter(Parts parts) {
        super(parts.decoder(), parts.encoder(), parts.settings());
    }

    protected static <W extends Http2CodecAdapter> W build(
            boolean server, Http2Settings settings, Function<Parts, W> factory) {
        return new Builder<>(factory).make(server, settings.maxHeaderListSize(HEADER_LIST_BYTES));
    }

    /** Takes over bytes, which may have arrived in an earlier read. */
    protected final void decodeNow(ChannelHandlerContext context, ByteBuf bytes) {
        try {
            super.channelRead(context, bytes);
        } catch (Exception thrown) {
            context.pipeline().fireExceptionCaught(thrown);
        }
    }

    /** In place of Netty's {@code channelReadComplete}, which would read on although reading is paused. */
    protected final void endRead() {
        discardSomeReadBytes();
    }

    /** Netty alone would wait for the peer to acknowledge the limit. */
    protected final void enforceStreamLimit(int max) {
        connection().remote().maxActiveStreams(max);
    }

    /** Counts against the peer's limit from now on, and not only once its HEADERS are written. */
    protected final Http2Stream openStream() throws Http2Exception {
        return connection().local().createStream(connection().local().incrementAndGetNextStreamId(), false);
    }

    public final void resetNow(ChannelHandlerContext context, Http2Stream stream, Http2Error why) {
        resetStream(context, stream.id(), why.code(), context.newPromise());
        stream.close(); // Now, so that nothing still queued can follow the reset.
    }

    /** Narrowing can shut a window whose bytes were all passed on, and Netty would not open it again by itself. */
    public final void reopenWindows() throws Http2Exception {
        connection().forEachActiveStream(stream -> {
            decoder().flowController().incrementWindowSize(stream, 0);
            return true;
        });
    }

    /** A client's head is over the limit. A response that is written here leaves ahead of the stream's reset. */
    protected void headTooLarge(Http2Stream stream) {}

    @Override
    protected final void handleServerHeaderDecodeSizeError(ChannelHandlerContext context, Http2Stream stream) {
        headTooLarge(stream);
        flush(context); // Netty resets the stream next.
    }

    /** Makes Netty's decoder and encoder. */
    private static final class Builder<W extends Http2CodecAdapter>
            extends AbstractHttp2ConnectionHandlerBuilder<W, Builder<W>> {
        private final Function<Parts, W> factory;

        Builder(Function<Parts, W> factory) {
            this.factory = factory;
        }

        private W make(boolean server, Http2Settings initial) {
            // Netty would close a connection after 200 resets in 30 s, which one busy ingress passes in good faith.
            return server(server)
                    .initialSettings(initial)
                    .decoderEnforceMaxRstFramesPerWindow(0, 0)
                    .encoderEnforceMaxRstFramesPerWindow(0, 0)
                    .encoderIgnoreMaxHeaderListSize(true)
                    .gracefulShutdownTimeoutMillis(0)
                    .build();
        }

        @Override
        protected W build(Http2ConnectionDecoder decoder, Http2ConnectionEncoder encoder, Http2Settings settings) {
            return factory.apply(new Parts(decoder, encoder, settings));
        }
    }
}
