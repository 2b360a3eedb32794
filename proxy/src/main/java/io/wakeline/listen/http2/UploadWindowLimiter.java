package io.wakeline.listen.http2;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Settings;
import io.wakeline.net.WriteBufferBudget;
import io.wakeline.net.fastpath.Http2CodecAdapter;

/**
 * Narrows the window of a client's HTTP/2 streams while it has so many that full windows would use up the memory, so
 * that its uploads are slowed and not refused. Belongs to the connection's event loop.
 */
final class UploadWindowLimiter {
    private static final int WIDE = Http2CodecUtil.DEFAULT_WINDOW_SIZE;
    private static final int NARROW = 16 * 1024;

    /** Netty remembers each SETTINGS until the client acknowledges it. */
    private static final int MAX_UNACKNOWLEDGED = 3;

    private final Http2CodecAdapter connection;
    private final WriteBufferBudget writeBudget;
    private int unacknowledged = 1;
    private boolean narrow;

    UploadWindowLimiter(Http2CodecAdapter connection, WriteBufferBudget writeBudget) {
        this.connection = connection;
        this.writeBudget = writeBudget;
    }

    /** A request with a body has begun. The two thresholds are apart, so that a steady load changes nothing. */
    void adjust(ChannelHandlerContext context) {
        long wanted = (long) WIDE * connection.connection().numActiveStreams();
        boolean shouldNarrow = writeBudget.causesPressure(narrow ? 2 * wanted : wanted);
        if (shouldNarrow != narrow && unacknowledged < MAX_UNACKNOWLEDGED) {
            narrow = shouldNarrow;
            unacknowledged++;
            Http2Settings settings = new Http2Settings().initialWindowSize(narrow ? NARROW : WIDE);
            connection.encoder().writeSettings(context, settings, context.newPromise());
        }
    }

    void acknowledged() throws Http2Exception {
        if (unacknowledged > 0) {
            unacknowledged--;
            connection.reopenWindows();
        }
    }
}
