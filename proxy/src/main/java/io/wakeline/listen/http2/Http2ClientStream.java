package io.wakeline.listen.http2;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Stream;
import io.wakeline.exchange.Exchange;
import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.head.Navigation;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.exchange.reply.LocalReply;
import io.wakeline.exchange.reply.Outcome;
import io.wakeline.exchange.side.ClientSide;
import io.wakeline.exchange.side.DeadlineTimer;
import io.wakeline.exchange.side.PinnedConnections;
import io.wakeline.listen.client.HealthCheckResponder;
import io.wakeline.listen.client.MalformedRequest;
import io.wakeline.net.http2.Http2BodyStream;
import io.wakeline.net.http2.Http2HeaderConverter;
import org.jspecify.annotations.Nullable;

/** One stream of a client's HTTP/2 connection, as the client's end of its exchange. */
final class Http2ClientStream extends Http2BodyStream implements ClientSide {
    /** A larger head goes to its queue at once to be counted: a few bytes of HPACK can stand for 64 KiB of it. */
    private static final int DEFERRED_HEAD_BYTES = 8 * 1024;

    private final Http2Connection connection;
    private final DeadlineTimer timer;
    private @Nullable RequestHead unstarted;
    private @Nullable Exchange exchange;
    private @Nullable HttpResponse unsentHead;
    private boolean bodiless;
    private boolean requestEnded;
    private boolean cancelled;
    private boolean allSent;
    private boolean over;

    Http2ClientStream(Http2Connection connection, Http2Stream stream) {
        super(connection, stream, connection.origin);
        this.connection = connection;
        this.timer = connection.listener.loopContext().newTimer();
    }

    /** The exchange starts once all that has arrived is read, so a stream that is reset at once never reaches an app. */
    void open(Http2Headers head, boolean end) {
        requestEnded = end;
        if (Http2HeadValidator.malformed(head)) {
            reset(Http2Error.PROTOCOL_ERROR);
            return;
        }
        bodiless = HttpMethod.HEAD.asciiName().contentEquals(head.method());
        try {
            RequestHead request = Http2HeadValidator.check(head, end);
            if (HealthCheckResponder.matches(request)) {
                connection.listener.healthCheck().respond(this);
                return;
            }
            unstarted = request;
            awaitReadComplete();
            if (request.headBytes() > DEFERRED_HEAD_BYTES) {
                started();
            }
        } catch (MalformedRequest malformed) {
            refuse(malformed, Navigation.of(String.valueOf(head.method()), head::get));
        }
    }

    void refuse(MalformedRequest malformed, Navigation navigation) {
        connection.listener.loopContext().refuse(this, malformed.reply(), navigation);
    }

    private @Nullable Exchange started() {
        if (unstarted != null) {
            Exchange starting = new Exchange(connection.listener.loopContext(), this, unstarted);
            unstarted = null;
            exchange = starting;
            starting.start();
            if (requestEnded) {
                starting.content(LastHttpContent.EMPTY_LAST_CONTENT);
            }
        }
        return exchange;
    }

    @Override
    protected void onHeaders(Http2Headers trailers, boolean end) {
        LastHttpContent last;
        try {
            last = end ? Http2HeaderConverter.trailers(trailers) : null;
        } catch (IllegalArgumentException | TooLongHttpHeaderException e) {
            last = null;
        }
        if (last == null) {
            reset(Http2Error.PROTOCOL_ERROR);
        } else {
            onContent(last);
        }
    }

    @Override
    protected void onContent(HttpContent content) {
        Exchange running = started();
        requestEnded = content instanceof LastHttpContent;
        if (running == null) {
            content.release();
        } else {
            running.content(content);
        }
    }

    @Override
    protected void onReadComplete() {
        Exchange running = started();
        if (running != null) {
            running.readComplete();
        }
    }

    @Override
    protected void onWritable() {
        if (exchange != null) {
            exchange.clientWritable();
        }
    }

    @Override
    protected void onOverflow() {
        if (exchange != null) {
            exchange.fail(LocalReply.OVERFLOW);
        }
    }

    @Override
    protected void onClosed() {
        cancelled = true;
        if (unstarted != null) {
            unstarted = null;
            connection.listener.loopContext().refused(origin(), Outcome.CLIENT_LEFT, 0);
        }
        if (exchange != null) {
            exchange.clientLeft();
        }
        ended();
    }

    @Override
    protected void onAllSent() {
        if (over && !requestEnded) {
            // The response is whole, and the rest of the request is not wanted (RFC 9113, 8.1).
            reset(Http2Error.NO_ERROR);
        } else {
            allSent = true;
        }
    }

    @Override
    public ConnectionInfo origin() {
        return connection.origin;
    }

    @Override
    public DeadlineTimer timer() {
        return timer;
    }

    @Override
    public boolean ownsSocket() {
        return false;
    }

    @Override
    public PinnedConnections pins() {
        return connection.pins;
    }

    @Override
    public void interim(HttpResponse head) {
        writeHeaders(toWire(head), false);
    }

    /** The head waits for what follows it, because gRPC tells an error by a head that also ends the stream. */
    @Override
    public void respond(HttpResponse head) {
        unsentHead = head;
    }

    private static Http2Headers toWire(HttpResponse head) {
        return Http2HeaderConverter.toWire(head.headers()).status(head.status().codeAsText());
    }

    @Override
    public void send(HttpContent content) {
        boolean ends = content instanceof LastHttpContent last
                && last.trailingHeaders().isEmpty();
        if (ends
                && unsentHead != null
                && connection.writeWhole(stream(), unsentHead, bodiless ? Unpooled.EMPTY_BUFFER : content.content())) {
            unsentHead = null;
            content.release();
            endedElsewhere();
        } else {
            writeHead(ends && (bodiless || !content.content().isReadable()));
            writeContent(content);
        }
    }

    @Override
    public void flush() {
        writeHead(false);
    }

    private void writeHead(boolean end) {
        if (unsentHead != null) {
            Http2Headers head = toWire(unsentHead);
            unsentHead = null;
            writeHeaders(head, end);
        }
    }

    @Override
    public void cut(@Nullable HttpHeaders grpcStatus) {
        writeHead(false);
        if (grpcStatus != null) {
            writeContent(new DefaultLastHttpContent(Unpooled.EMPTY_BUFFER, grpcStatus));
        } else {
            ended();
            reset(Http2Error.INTERNAL_ERROR);
        }
    }

    @Override
    public void ended() {
        if (!over) {
            over = true;
            exchange = null;
            timer.cancel();
            connection.requestEnded(cancelled);
            reading(true);
            if (allSent) {
                onAllSent();
            }
        }
    }
}
