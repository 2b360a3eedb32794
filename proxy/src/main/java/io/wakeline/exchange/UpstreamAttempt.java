package io.wakeline.exchange;

import io.netty.channel.Channel;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.concurrent.Future;
import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.exchange.head.ResponseHeadRewriter;
import io.wakeline.exchange.reply.GrpcSupport;
import io.wakeline.exchange.reply.LocalReply;
import io.wakeline.exchange.side.ClientSide;
import io.wakeline.exchange.side.ConnectionReuse;
import io.wakeline.exchange.side.PinnedConnection;
import io.wakeline.exchange.side.UpstreamSide;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.TrackedInstance;
import io.wakeline.settings.value.Protocol;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One try at one instance. It finds a connection, moves the bodies both ways with backpressure, and tells its exchange
 * of each step that changes the phase. Once abandoned it passes nothing on. Belongs to the exchange's event loop.
 */
final class UpstreamAttempt implements UpstreamSide.Listener {
    private static final long BODY_WAIT_MILLIS = 100;

    private final Exchange exchange;
    private final ClientSide client;
    private final LoopContext loopContext;
    private final Destination destination;
    private final @Nullable ConnectionAffinity affinity;
    private final RevisionQueue queue;
    private final TrackedInstance instance;
    private ConnectionReuse reuse = ConnectionReuse.NONE;
    private Protocol protocol = Protocol.HTTP1;
    private @Nullable String tlsName;
    private boolean http2;
    private @Nullable UpstreamSide upstream;
    private @Nullable Runnable cancelDial;
    private @Nullable Future<?> bodyWait;
    private boolean abandoned;
    private boolean continued;

    UpstreamAttempt(
            Exchange exchange,
            ClientSide client,
            LoopContext loopContext,
            Destination destination,
            RevisionQueue queue,
            TrackedInstance instance) {
        this.exchange = exchange;
        this.client = client;
        this.loopContext = loopContext;
        this.destination = destination;
        this.affinity = destination.affinity;
        this.queue = queue;
        this.instance = instance;
    }

    /**
     * Finds a connection.
     *
     * @param repeating whether a pooled connection has just failed this request
     * @param lengthMayFollow whether the end of the body is worth a short wait, to give an HTTP/1 app its length
     */
    void start(boolean repeating, boolean lengthMayFollow) {
        PinnedConnection pinned = affinity == null ? null : affinity.take(queue, instance);
        if (affinity != null && affinity.pinned()) {
            reuse = ConnectionReuse.PINNED;
        } else if (queue.limits().reuseConnections()) {
            reuse = repeating ? ConnectionReuse.FRESH : ConnectionReuse.POOLED;
        }
        protocol = destination.protocol(instance, queue.limits().protocol());
        tlsName = protocol == Protocol.HTTPS ? queue.tlsName() : null;
        // Over TLS only gRPC needs HTTP/2. Upgrades and NTLM need HTTP/1.1, and nearly every server has it.
        http2 = protocol == Protocol.H2C || (tlsName != null && GrpcSupport.of(request()) != null);
        if (pinned != null) {
            pinned.resume(this);
        } else if (lengthMayFollow && !http2 && !request().expectsContinue()) {
            bodyWait = loopContext.after(BODY_WAIT_MILLIS, this::endBodyWait);
        } else {
            dial();
        }
    }

    void endBodyWait() {
        if (bodyWait != null) {
            cancelBodyWait();
            dial();
            flush();
        }
    }

    private void cancelBodyWait() {
        if (bodyWait != null) {
            bodyWait.cancel(false);
            bodyWait = null;
        }
    }

    private void dial() {
        if (!destination.dial(loopContext.dialer(), instance, protocol, this)) {
            exchange.noSuchPort();
        }
    }

    @Nullable
    UpstreamSide upstream() {
        return upstream;
    }

    void abandon() {
        abandoned = true;
        cancelBodyWait();
        if (cancelDial != null) {
            cancelDial.run();
        }
        if (upstream != null) {
            upstream.release();
            upstream = null;
        }
    }

    /** For a side port that is closed, which must not take the instance away from those who use its main one. */
    void retryLater(Runnable retry) {
        Future<?> pause = loopContext.after(50, retry);
        cancelDial = () -> pause.cancel(false);
    }

    /** An HTTP/1.0 app never says 100, and would wait for the body as long as the client waits for the 100. */
    void sendContinueLater(BooleanSupplier stillAwaited) {
        loopContext.after(1000, () -> {
            if (!abandoned && stillAwaited.getAsBoolean()) {
                interim(new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE));
                client.flush();
            }
        });
    }

    @Override
    public boolean waiting() {
        return !abandoned;
    }

    @Override
    public RequestHead request() {
        return destination.request;
    }

    @Override
    public ConnectionReuse reuse() {
        return reuse;
    }

    @Override
    public @Nullable String tlsName() {
        return tlsName;
    }

    @Override
    public boolean wantsHttp2() {
        return http2;
    }

    @Override
    public boolean keeps(PinnedConnection connection) {
        return affinity != null && affinity.keep(queue, instance, connection);
    }

    @Override
    public void connected(UpstreamSide connected) {
        upstream = connected;
        exchange.connected(connected);
    }

    @Override
    public void connecting(Runnable cancel) {
        cancelDial = cancel;
    }

    @Override
    public void flush() {
        exchange.readComplete();
    }

    @Override
    public void notConnected(boolean instanceAtFault) {
        if (!abandoned) {
            exchange.notConnected(instanceAtFault);
        }
    }

    @Override
    public void needsHttp1() {
        http2 = false;
        dial();
    }

    @Override
    public void interim(HttpResponse head) {
        if (head.status().code() == 100) {
            if (continued) {
                return;
            }
            continued = true;
        }
        ResponseHeadRewriter.apply(head, 0);
        client.interim(head);
        throttle();
    }

    @Override
    public void response(HttpResponse head) {
        if (affinity != null) {
            affinity.responded(head);
        }
        exchange.responseBegan(head);
    }

    @Override
    public void content(HttpContent content) {
        client.send(content);
        if (content instanceof LastHttpContent) {
            client.flush();
            exchange.responseEnded(
                    upstream != null && upstream.outlastsResponse(),
                    affinity != null && affinity.challenged() && !request().expectsContinue());
        } else {
            throttle();
        }
    }

    @Override
    public @Nullable Channel spliceTarget() {
        return client.spliceTarget();
    }

    private void throttle() {
        if (!client.writable()) {
            client.flush(); // The socket usually takes it all, and a pause would cost two more system calls.
        }
        if (upstream != null && !client.writable()) {
            upstream.reading(false);
        }
    }

    @Override
    public void readComplete() {
        exchange.active();
        client.flush();
    }

    @Override
    public void writable() {
        exchange.active();
        client.reading(true);
    }

    @Override
    public void refused() {
        exchange.upstreamRefused();
    }

    @Override
    public void overflowed() {
        exchange.fail(LocalReply.OVERFLOW);
    }

    @Override
    public ConnectionInfo origin() {
        return client.origin();
    }

    @Override
    public void failed(boolean answered, String cause) {
        exchange.upstreamFailed(answered, cause);
    }
}
