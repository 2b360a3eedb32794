package io.wakeline.upstream;

import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Stream;
import io.wakeline.exchange.head.OutboundHead;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.exchange.side.UpstreamSide;
import io.wakeline.net.NetworkErrors;
import io.wakeline.net.http2.Http2BodyStream;
import io.wakeline.net.http2.Http2HeaderConverter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One stream to an instance, as the instance's end of an exchange. */
final class Http2UpstreamStream extends Http2BodyStream implements UpstreamSide {
    /** What the window grows to once a response has shown that it is long, if memory allows. */
    private static final int WIDE_WINDOW = 128 * 1024;

    /** A body this small can always be sent again, however much other streams have borrowed. */
    private static final int FREE_REPLAY_BYTES = 4096;

    private static final String SHORT = "its body is shorter than its content-length";

    private final Http2UpstreamConnection connection;
    private int replayBorrowed;
    private long received;
    private boolean wide;
    private UpstreamSide.@Nullable Listener listener;

    /** Set from a WebSocket's offer until the app accepts it. */
    private @Nullable WebSocketOverHttp2 handshake;

    private boolean headOnly;
    private boolean answered;
    private boolean responding;
    private boolean responseEnded;
    private boolean refused;
    private @Nullable String fault;

    /** Bytes that the response has promised and not yet sent, if it gave a length. */
    private long remaining;

    Http2UpstreamStream(Http2UpstreamConnection connection, Http2Stream stream, UpstreamSide.Listener listener) {
        super(connection, stream, listener.origin());
        this.connection = connection;
        this.listener = listener;
    }

    @Override
    public void start(OutboundHead outbound) {
        RequestHead request = outbound.request();
        headOnly = request.method().equals(HttpMethod.HEAD);
        Http2Headers head = new DefaultHttp2Headers(false)
                .method(request.method().asciiName())
                .scheme((connection.overTls() ? HttpScheme.HTTPS : HttpScheme.HTTP).name())
                .authority(request.headers().get(HttpHeaderNames.HOST))
                .path(outbound.target());
        outbound.fields((name, value) -> Http2HeaderConverter.add(head, name, value));
        if (WebSocketOverHttp2.opensWebSocket(request)) {
            handshake = new WebSocketOverHttp2(request);
            handshake.offer(head);
        }
        writeHeaders(head, request.length() == 0 && handshake == null);
    }

    @Override
    public void send(HttpContent content) {
        if (handshake == null) {
            writeContent(content);
        } else {
            content.release(); // The end of the offer, which is not the end of the stream.
        }
    }

    @Override
    public void flush() {
        // The connection flushes after each batch of events.
    }

    @Override
    public boolean mayReplay(int bytes) {
        // Twice, because the copy's array grows by doubling.
        int more = 2 * (bytes - FREE_REPLAY_BYTES) - replayBorrowed;
        if (more <= 0) {
            return true;
        }
        if (!borrow(more)) {
            endReplay();
            return false;
        }
        replayBorrowed += more;
        return true;
    }

    private void endReplay() {
        repay(replayBorrowed);
        replayBorrowed = 0;
    }

    @Override
    protected void onOverflow() {
        if (listener != null) {
            listener.overflowed();
        }
    }

    @Override
    public boolean outlastsResponse() {
        return true;
    }

    @Override
    public void release() {
        UpstreamSide.Listener last = listener;
        listener = null;
        if (!responseEnded || !sentEnd()) {
            reset(Http2Error.CANCEL);
        } else if (last != null) {
            connection.served(last);
        }
    }

    @Override
    protected void onHeaders(Http2Headers headers, boolean end) {
        answered = true;
        HttpObject read;
        try {
            read = responding ? Http2HeaderConverter.trailers(headers) : head(headers);
        } catch (IllegalArgumentException | TooLongHttpHeaderException e) {
            reject(NetworkErrors.describe(e));
            return;
        }
        if (read instanceof HttpResponse head) {
            begin(head, end);
        } else if (end) {
            onContent((HttpContent) read);
        } else {
            reject("its trailers do not end the stream");
        }
    }

    private void reject(String why) {
        fault = "the answer is invalid: " + why;
        reset(Http2Error.PROTOCOL_ERROR);
    }

    private static HttpResponse head(Http2Headers headers) {
        String status = Objects.toString(headers.status(), "");
        int code = status.length() == 3 ? Integer.parseInt(status) : 0;
        if (code < 100 || code == 101) {
            throw new IllegalArgumentException("invalid status");
        }
        return new DefaultHttpResponse(
                HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(code), Http2HeaderConverter.fromWire(headers));
    }

    private void begin(HttpResponse head, boolean end) {
        int code = head.status().code();
        responding = code >= 200;
        if (handshake != null && responding && code < 300) {
            handshake.accept(head);
            handshake = null;
        }
        // Netty lets a length with no body at all pass, since it does not know which requests were HEAD.
        remaining = headOnly || code < 200 || code == 204 || code == 304 ? 0 : HttpUtil.getContentLength(head, 0L);
        if (listener == null || (end && (!responding || remaining > 0))) {
            reject(responding ? SHORT : "it ends with an interim status");
        } else if (!responding) {
            listener.interim(head);
        } else {
            endReplay();
            listener.response(head);
            if (end) {
                onContent(LastHttpContent.EMPTY_LAST_CONTENT);
            }
        }
    }

    @Override
    protected void onContent(HttpContent content) {
        answered = true;
        boolean last = content instanceof LastHttpContent;
        remaining -= content.content().readableBytes();
        if (listener == null || !responding || (last && remaining > 0)) {
            content.release();
            reject(responding ? SHORT : "its body comes before its head");
        } else {
            responseEnded = last;
            received += content.content().readableBytes();
            if (!wide && !last && received >= Http2UpstreamConnection.FIRST_WINDOW / 2) {
                wide = growWindow(WIDE_WINDOW - Http2UpstreamConnection.FIRST_WINDOW);
            }
            listener.content(content);
        }
    }

    @Override
    protected void onReadComplete() {
        if (listener != null) {
            listener.readComplete();
        }
    }

    @Override
    protected void onWritable() {
        if (listener != null) {
            listener.writable();
        }
    }

    @Override
    protected void resetRead(long code) {
        Http2Error error = Http2Error.valueOf(code);
        fault = "the app reset the stream with " + (error == null ? "code " + code : error.name());
        refused = code == Http2Error.REFUSED_STREAM.code();
        answered |= !refused; // A reset is the app's response to this request, and not a connection that went stale.
    }

    @Override
    protected void invalidRead(Throwable why) {
        fault = "the answer is invalid: " + NetworkErrors.describe(why);
        answered = true;
    }

    /** A refused stream, or one above a GOAWAY's last, was not processed and is safe to send again (RFC 9113, 8.7). */
    @Override
    protected void onClosed() {
        UpstreamSide.Listener current = listener;
        listener = null;
        if (current == null) {
            return;
        }
        boolean aboveGoAway = connection.connection().goAwayReceived()
                && id() > connection.connection().local().lastStreamKnownByPeer();
        if ((refused || aboveGoAway) && !answered) {
            current.refused();
        } else {
            String cause = fault != null ? fault : connection.protocolError();
            boolean anyAnswer = answered || connection.protocolError() != null;
            current.failed(anyAnswer, cause != null ? cause : "the connection ended before the answer was complete");
        }
    }
}
