package io.wakeline.upstream;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelOutputShutdownEvent;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import io.wakeline.exchange.side.UpstreamSide;
import io.wakeline.hold.TrackedInstance;
import io.wakeline.net.NetworkErrors;
import io.wakeline.net.fastpath.TlsCloseHandler;
import io.wakeline.settings.value.Durations;
import io.wakeline.settings.value.ErrorMessages;
import io.wakeline.tls.ClientEngines;
import io.wakeline.tls.RejectedCertificateException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a new connection to an instance into a verified TLS connection, and then leaves the pipeline. It ends once, and
 * belongs to the connection's event loop.
 *
 * <p>No byte of a request is sent before it has succeeded, so any request may be queued again after a failure. That is
 * done where another try can help: after silence, and after a close, which is how a stopping instance looks.
 */
final class TlsHandshake extends ChannelInboundHandlerAdapter {
    /** Who waits for the handshake. Exactly one of the two is called. */
    interface Result {
        void secured(TlsCloseHandler tls);

        /** The connection is closed. {@code report} tells a request that waited for it. */
        void failed(Consumer<UpstreamSide.Listener> report);
    }

    private static final Logger LOG = LoggerFactory.getLogger(TlsHandshake.class);

    /** An instance that is stopping refuses connections well before this, and one that goes on closing them means it. */
    private static final long CLOSES_EXCUSED_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final int QUOTE_CHARS = 120;
    private static final String NOT_TLS =
            "the app does not speak TLS, though its protocol is https. Set protocol to http1 or h2c";
    private static final String CLOSES =
            "the app closes connections during the TLS handshake. Check that it speaks TLS 1.2 or 1.3, and tls-name";

    private final Channel channel;
    private final TrackedInstance instance;
    private final TlsTarget target;
    private final Result result;
    private @Nullable Future<?> timer;
    private boolean ended;

    TlsHandshake(Channel channel, TrackedInstance instance, TlsTarget target, Result result) {
        this.channel = channel;
        this.instance = instance;
        this.target = target;
        this.result = result;
    }

    /** The result comes later, never from within this call. */
    void start(boolean offerHttp2) {
        channel.pipeline().addLast(this);
        timer = channel.eventLoop()
                .schedule(this::timedOut, target.handshakeTimeout().toNanos(), TimeUnit.NANOSECONDS);
        target.trusted()
                .engines()
                .whenCompleteAsync((engines, failure) -> begin(engines, failure, offerHttp2), channel.eventLoop());
    }

    /** Nobody waits any more. Does nothing once the handshake has ended. */
    void cancel() {
        fail(listener -> listener.notConnected(false));
    }

    private void begin(ClientEngines engines, @Nullable Throwable failure, boolean offerHttp2) {
        if (failure != null) {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : null;
            reject(NetworkErrors.describe(cause == null ? failure : cause));
        } else if (!ended) {
            TlsCloseHandler tls;
            try {
                tls = new TlsCloseHandler(engines.create(target.name(), offerHttp2));
            } catch (IllegalArgumentException badName) {
                reject(NetworkErrors.describe(badName));
                return;
            }
            tls.setHandshakeTimeoutMillis(0); // The timer here also covers the wait for the engines.
            tls.handshakeFuture().addListener(done -> {
                if (done.isSuccess()) {
                    secured(tls);
                } else {
                    broke(done.cause());
                }
            });
            channel.pipeline().addFirst(tls);
        }
    }

    private void secured(TlsCloseHandler tls) {
        if (end()) {
            instance.fault().clear();
            channel.pipeline().remove(this);
            result.secured(tls);
        }
    }

    private void broke(Throwable thrown) {
        SSLException refusal = null;
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof RejectedCertificateException) {
                reject(NetworkErrors.describe(cause));
                return;
            }
            refusal = refusal == null && cause instanceof SSLException ssl ? ssl : refusal;
        }
        if (refusal == null) {
            NetworkErrors.logUnlessNetwork(thrown);
            closed();
        } else if (refusal instanceof NotSslRecordException) {
            reject(NOT_TLS);
        } else {
            reject("the TLS handshake for " + target.name() + " failed: "
                    + ErrorMessages.shorten(NetworkErrors.describe(refusal), QUOTE_CHARS));
        }
    }

    private void closed() {
        if (ended) {
            return;
        }
        if (instance.fault().brokenOff(System.nanoTime()) < CLOSES_EXCUSED_NANOS) {
            fail(listener -> listener.notConnected(true));
        } else {
            reject(CLOSES);
        }
    }

    /** An app whose threads are all busy is silent too, so the request waits on. */
    private void timedOut() {
        String cause = "the app did not finish a TLS handshake within " + Durations.show(target.handshakeTimeout())
                + ". It is overloaded, or does not speak TLS";
        if (instance.fault().record(cause, target::hasCurrentCas)) {
            LOG.warn("{}: instance {}: {}", instance.revision(), instance.id(), cause);
        }
        fail(listener -> listener.notConnected(true));
    }

    /** Another try would end the same way, so the request gets its 502 now. */
    private void reject(String cause) {
        if (!ended) {
            instance.fault().record(cause, target::hasCurrentCas);
            fail(listener -> listener.failed(true, cause));
        }
    }

    private void fail(Consumer<UpstreamSide.Listener> report) {
        if (end()) {
            // Later, so that the alert which tells the app why is written first.
            channel.eventLoop().execute(channel::close);
            result.failed(report);
        }
    }

    private boolean end() {
        boolean first = !ended;
        ended = true;
        if (timer != null) {
            timer.cancel(false);
        }
        return first;
    }

    /** No TLS server speaks first. */
    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        ReferenceCountUtil.release(bytes);
        reject(NOT_TLS);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent || event instanceof ChannelOutputShutdownEvent) {
            closed();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        broke(cause);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        closed();
    }
}
