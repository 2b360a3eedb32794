package io.wakeline.listen.http1;

import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.wakeline.exchange.Exchange;
import io.wakeline.exchange.LoopContext;
import io.wakeline.exchange.head.ConnectionAuth;
import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.head.Navigation;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.exchange.reply.LocalReply;
import io.wakeline.exchange.side.ClientSide;
import io.wakeline.exchange.side.DeadlineTimer;
import io.wakeline.exchange.side.PinnedConnections;
import io.wakeline.listen.client.HealthCheckResponder;
import io.wakeline.net.http1.Http1Writer;
import org.jspecify.annotations.Nullable;

/** One request on an HTTP/1 connection, as the client's end of its exchange. Belongs to the connection's loop. */
final class Http1ClientRequest implements ClientSide {
    /** The most of an unwanted body that is read and dropped to keep the connection. */
    private static final long SKIP_BYTES = 64 * 1024;

    /** Between probes of a half-closed client: the first for one nearby, the last for one that gives up later. */
    private static final long[] PROBE_MILLIS = {1, 10, 50, 200, 1000, 4000, 15_000, 60_000};

    private static final long SILENCE_MILLIS = 1000;

    private final Http1Connection connection;
    private final LoopContext loopContext;
    private final Http1Writer writer;
    private final Http1ResponseFramer framer;
    private @Nullable Exchange exchange;
    private boolean skippable;
    /** The client has said that it sends nothing more, so closing cannot end in a reset that drops unsent bytes. */
    private boolean lastOfClient;

    private boolean bodyUnderWay;
    private boolean requestEnded;
    private boolean responseEnded;
    private boolean tunnel;
    private boolean sentLately;

    Http1ClientRequest(Http1Connection connection, Http1Writer writer, HttpRequest head) {
        this.loopContext = connection.listener.loopContext();
        this.connection = connection;
        this.writer = writer;
        this.framer = new Http1ResponseFramer(writer, head);
    }

    void start(RequestHead request) {
        lastOfClient = request.length() == 0 && !framer.keepAlive();
        skippable = request.length() == 0
                || (request.length() > 0 && request.length() <= SKIP_BYTES && !request.expectsContinue());
        bodyUnderWay = request.length() != 0 && !request.expectsContinue();
        if (HealthCheckResponder.matches(request)) {
            connection.listener.healthCheck().respond(this);
        } else {
            exchange = new Exchange(loopContext, this, request);
            exchange.start();
        }
    }

    void refuse(LocalReply reply) {
        refuse(reply, Navigation.NONE);
    }

    /** {@code navigation} is for a request that has no exchange. */
    void refuse(LocalReply reply, Navigation navigation) {
        skippable = false;
        requestEnded = false;
        if (exchange != null) {
            exchange.fail(reply);
        } else if (framer.begun()) {
            connection.finish();
        } else {
            loopContext.refuse(this, reply, navigation);
        }
    }

    /** Null once the exchange is over, though the rest of the request may still have to be skipped. */
    @Nullable
    Exchange exchange() {
        return exchange;
    }

    boolean held() {
        return exchange != null && exchange.held();
    }

    boolean requestEnded() {
        return requestEnded;
    }

    void content(HttpContent content) {
        requestEnded = content instanceof LastHttpContent;
        if (exchange == null) {
            content.release();
        } else {
            exchange.content(content);
        }
    }

    /**
     * The client has sent its FIN, and all before it is read. That looks the same whether it has left or has only
     * stopped sending, and only a write tells the two apart.
     */
    void inputEnded() {
        if (exchange == null) {
            return;
        }
        if (tunnel) {
            if (!requestEnded) {
                content(LastHttpContent.EMPTY_LAST_CONTENT);
            }
        } else if (responseEnded) {
            exchange.clientLeft();
        } else if (framer.begun()) {
            // Even if the upload is short: a client that is refused should stop it this way (RFC 9112, 9.5).
            watchSilence();
        } else if (requestEnded) {
            probeClient(0);
        } else {
            connection.close();
        }
    }

    private void probeClient(int count) {
        if (exchange != null && framer.sendPrefixByte() && count < PROBE_MILLIS.length) {
            loopContext.after(PROBE_MILLIS[count], () -> probeClient(count + 1));
        }
    }

    /**
     * In mid-response no byte can be sent as a probe. But a client that only half-closes does so right after its
     * request, so one that does it now is cut once the response falls silent.
     */
    private void watchSilence() {
        sentLately = false;
        loopContext.after(SILENCE_MILLIS, () -> {
            if (exchange != null && (sentLately || !writable())) {
                watchSilence();
            } else if (exchange != null) {
                cut(null);
            }
        });
    }

    @Override
    public ConnectionInfo origin() {
        return connection.origin;
    }

    @Override
    public DeadlineTimer timer() {
        return connection.timer;
    }

    @Override
    public PinnedConnections pins() {
        return connection.pins;
    }

    @Override
    public void interim(HttpResponse head) {
        framer.interim(head);
    }

    @Override
    public void respond(HttpResponse head) {
        boolean challenged = bodyUnderWay && ConnectionAuth.continues(head); // The app then reads all of the body.
        framer.begin(head, (requestEnded || skippable || challenged) && !connection.closing());
        if (head.status().code() == 101) {
            tunnel = true;
            requestEnded = false;
            connection.tunnel();
        }
    }

    @Override
    public void send(HttpContent content) {
        sentLately = true;
        responseEnded = content instanceof LastHttpContent;
        if (responseEnded && lastOfClient && connection.quiet()) {
            writer.holdForClose();
        }
        framer.body(content);
        if (responseEnded && framer.endsWithClose()) {
            connection.endOutput();
        }
    }

    @Override
    public @Nullable Channel spliceTarget() {
        sentLately = true;
        return writer.spliceTarget();
    }

    @Override
    public void flush() {
        writer.flush();
    }

    @Override
    public boolean writable() {
        return connection.writable();
    }

    @Override
    public void reading(boolean on) {
        connection.reading(on);
    }

    @Override
    public boolean ownsSocket() {
        return true;
    }

    @Override
    public boolean hasSpareSocket() {
        return connection.hasSpareSocket();
    }

    @Override
    public void cut(@Nullable HttpHeaders grpcStatus) {
        writer.flush();
        if (framer.endsWithClose()) {
            connection.reset();
        } else {
            connection.close();
        }
    }

    @Override
    public void ended() {
        exchange = null;
        if (framer.begun() && framer.keepAlive()) {
            connection.readNextRequest();
        } else {
            connection.finish();
        }
    }
}
