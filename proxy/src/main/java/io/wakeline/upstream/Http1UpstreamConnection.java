package io.wakeline.upstream;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelOutputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import io.wakeline.exchange.head.OutboundHead;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.exchange.side.ConnectionReuse;
import io.wakeline.exchange.side.PinnedConnection;
import io.wakeline.exchange.side.UpstreamSide;
import io.wakeline.hold.TrackedInstance.UnexpectedData;
import io.wakeline.net.BodyFraming;
import io.wakeline.net.NetworkErrors;
import io.wakeline.net.SocketBuffers;
import io.wakeline.net.WriteBufferBudget;
import io.wakeline.net.fastpath.BodySplicer;
import io.wakeline.net.fastpath.DirectReader;
import io.wakeline.net.fastpath.EpollBatchSequence;
import io.wakeline.net.fastpath.KeepAlive;
import io.wakeline.net.fastpath.TlsCloseHandler;
import io.wakeline.net.http1.Http1Reader;
import io.wakeline.net.http1.Http1Writer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One HTTP/1.1 connection to an instance, used by one exchange at a time. Belongs to its event loop. */
final class Http1UpstreamConnection extends ChannelInboundHandlerAdapter
        implements UpstreamSide, DirectReader.Handler, PinnedConnection, BodySplicer.Sink {
    private final Http1Pool pool;
    private final DuplexChannel channel;
    private final @Nullable TlsCloseHandler tls;
    private final WriteBufferBudget.Account account;
    private final SocketBuffers buffers;
    private Http1Reader reader;
    private Http1Writer writer;
    private UpstreamSide.@Nullable Listener listener;

    private ConnectionReuse reuse = ConnectionReuse.POOLED;

    /** Whether another client's request came before this one. */
    private boolean reused;

    private long assignedInBatch;
    private long readInBatch;

    private boolean everAnswered;
    private boolean countedByLimiter = true;
    private boolean reading = true;

    private boolean upgrading;
    private boolean webSocket;
    private boolean tunnel;
    private boolean answered;
    private boolean interim;
    private boolean endsWithClose;
    private boolean keepAlive;
    private boolean requestEnded;
    private boolean responseEnded;
    private boolean outputEnded;

    /** A failed write takes the socket's error, after which a reset reads like an orderly end. */
    private boolean writeFailed;

    /** The pool's sweep in which this connection last became idle. */
    int idleSince;

    /** When that was, if the instance has yet to show that it keeps connections. */
    long idleSinceNanos = System.nanoTime();

    boolean everUsed;

    @SuppressWarnings("NullAway.Init") // handlerAdded sets them before anything else runs
    Http1UpstreamConnection(Http1Pool pool, DuplexChannel channel, @Nullable TlsCloseHandler tls) {
        this.account = pool.connector.writeBudget.account(this::overflow);
        this.buffers = new SocketBuffers(channel, pool.connector.kernelBuffers, this::overflow);
        this.pool = pool;
        this.channel = channel;
        this.tls = tls;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        reader = Http1Reader.ofResponses(context);
        writer = new Http1Writer(context, account);
    }

    void assign(UpstreamSide.Listener attempt) {
        listener = attempt;
        reuse = pool.reuseFor(attempt);
        reused = everUsed && reuse != ConnectionReuse.PINNED;
        assignedInBatch = pool.connector.batches.current();
        everUsed = true;
        account.ownedBy(attempt.origin());
        buffers.ownedBy(attempt.origin());
        answered = false;
        endsWithClose = false;
        requestEnded = false;
        responseEnded = false;
        attempt.connected(this);
    }

    @Override
    public void resume(UpstreamSide.Listener attempt) {
        pool.pins.remove(this);
        if (TlsTarget.suits(pool.tls, attempt)) {
            assign(attempt);
        } else {
            close();
            attempt.notConnected(false);
        }
    }

    @Override
    public void close() {
        leaveLimiter();
        channel.close();
    }

    /** As soon as the end is certain, because the app may serve its next connection before we see this one close. */
    private void leaveLimiter() {
        if (countedByLimiter) {
            countedByLimiter = false;
            pool.limiter.closed(everAnswered);
        }
    }

    @Override
    public boolean open() {
        return channel.isActive() && (tls == null || !tls.inputComplete());
    }

    void whenClosed(Runnable task) {
        channel.closeFuture().addListener(closed -> task.run());
    }

    @Override
    public void start(OutboundHead outbound) {
        RequestHead request = outbound.request();
        reader.headOnly(request.method().equals(HttpMethod.HEAD));
        upgrading = request.upgrade() != null;
        webSocket = WebSocketOverHttp2.opensWebSocket(request);
        Http1RequestWriter.write(outbound, reuse == ConnectionReuse.NONE, writer);
    }

    @Override
    public void send(HttpContent content) {
        requestEnded = content instanceof LastHttpContent;
        writer.body(content);
        if (tunnel && requestEnded) {
            ChannelFuture written = writer.finish();
            (tls == null ? written : tls.endOutput()).addListener(sent -> {
                outputEnded = sent.isSuccess();
                channel.shutdownOutput();
            });
        }
    }

    @Override
    public void flush() {
        writer.flush();
    }

    @Override
    public boolean writable() {
        return writer.writable();
    }

    @Override
    public void reading(boolean on) {
        if (reading != on) {
            reading = on;
            channel.config().setAutoRead(on);
            buffers.reading(on);
        }
    }

    @Override
    public boolean mayReplay(int bytes) {
        return false;
    }

    @Override
    public boolean outlastsResponse() {
        return tunnel || !endsWithClose;
    }

    @Override
    public void release() {
        UpstreamSide.Listener last = listener;
        listener = null;
        buffers.idle();
        checkForUnexpectedBytes();
        boolean clean = keepAlive && !tunnel && reader.unread() == 0 && (tls == null || !tls.hasUnreadInput());
        if (!requestEnded || !responseEnded) {
            abort();
        } else if (clean && reuse.shared() && writer.allSent()) {
            reading(true);
            pool.release(this);
        } else if (clean && reuse == ConnectionReuse.PINNED && last != null && last.keeps(this)) {
            reading(true);
            pool.pins.add(this);
        } else {
            writer.finish().addListener(ChannelFutureListener.CLOSE);
            if (channel.isOpen()) {
                Future<?> timeout = channel.eventLoop().schedule(this::close, 1, TimeUnit.MINUTES);
                channel.closeFuture().addListener(closed -> timeout.cancel(false));
            }
        }
    }

    @Override
    public @Nullable Channel spliceTarget() {
        return listener == null ? null : listener.spliceTarget();
    }

    @Override
    public void splicing(long bytes) {
        buffers.received(bytes);
    }

    private void overflow() {
        if (channel.isOpen()) {
            channel.config().setOption(ChannelOption.SO_LINGER, 0); // Or the kernel would keep what is unsent.
        }
        if (listener != null) {
            listener.overflowed();
        }
        abort();
    }

    private void abort() {
        if (tunnel && channel.isOpen()) {
            channel.config().setOption(ChannelOption.SO_LINGER, 0); // A plain close would pass for the client's own.
            if (tls != null) {
                tls.cut();
            }
        }
        close();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        buffers.received(((ByteBuf) bytes).readableBytes());
        boolean alert = !everAnswered
                && tls == null
                && UnexpectedTlsCheck.check(pool.instance, (ByteBuf) bytes)
                && UnexpectedTlsCheck.isAlert((ByteBuf) bytes);
        reader.add((ByteBuf) bytes);
        if (alert) {
            answered = true; // Another try would get the same.
            fail(UnexpectedTlsCheck.CAUSE);
            return;
        }
        if (!everAnswered && countedByLimiter) {
            everAnswered = true;
            pool.limiter.answered();
        }
        if (listener == null || responseEnded) {
            checkForUnexpectedBytes();
            // Nothing was asked, so the next answer could not be trusted.
            fail("the app sent bytes beyond its answer");
            return;
        }
        if (!answered && reused) {
            if (cameBeforeRequest() && UnexpectedBytesCheck.idleTimeout(reader)) {
                fail("the app had closed the idle connection with 408");
                return;
            }
            if (mayBeForAnotherClient()) {
                fail("the app sends stray bytes, so its answer may have been another client's");
                return;
            }
            pool.limiter.keepsAlive(true);
        }
        readInBatch = pool.connector.batches.current();
        answered = true;
        UpstreamSide.Listener current = listener;
        for (HttpObject next; listener == current && !responseEnded && (next = reader.next()) != null; ) {
            if (next.decoderResult().isFailure()) {
                invalid(next);
            } else if (next instanceof HttpResponse head) {
                head(head, current);
            } else if (!interim) {
                responseEnded = next instanceof LastHttpContent;
                current.content((HttpContent) next);
            }
        }
    }

    private boolean cameBeforeRequest() {
        long batch = pool.connector.batches.current();
        // One that is assigned while it is being read is read again at once, and may then have its true answer.
        return batch != EpollBatchSequence.NONE && batch == assignedInBatch && batch != readInBatch;
    }

    /** Whether the first bytes came before the request, or the instance has since sent a response unasked. */
    private boolean mayBeForAnotherClient() {
        return (cameBeforeRequest() && UnexpectedBytesCheck.check(pool.instance, reader))
                || pool.instance.unexpectedData() == UnexpectedData.RESPONSE;
    }

    private void invalid(HttpObject failed) {
        Throwable why = failed.decoderResult().cause();
        ReferenceCountUtil.release(failed);
        if (!Http1Reader.unrecognised(failed)) {
            fail("the answer is invalid: " + NetworkErrors.describe(why));
            return;
        }
        if (reused) {
            UnexpectedBytesCheck.mark(pool.instance, UnexpectedData.BYTES);
        }
        fail("the answer does not begin with a valid HTTP/1 status line");
    }

    /** On a connection that ends anyway they can reach nobody. */
    private void checkForUnexpectedBytes() {
        if (reader.unread() > 0 && responseEnded && keepAlive) {
            UnexpectedBytesCheck.check(pool.instance, reader);
        }
    }

    private void head(HttpResponse head, UpstreamSide.Listener current) {
        int code = head.status().code();
        BodyFraming framing = reader.framing();
        interim = code < 200 && code != 101;
        if (framing == BodyFraming.AMBIGUOUS) {
            fail("the answer's Content-Length and Transfer-Encoding fields are ambiguous");
        } else if (framing == BodyFraming.UNKNOWN_CODING) {
            fail("the answer has a transfer coding other than chunked");
        } else if (code == 101 && !upgrading) {
            fail("the app answered 101 to a request that offered no upgrade");
        } else if (interim) {
            current.interim(head);
        } else {
            if (code == 101) {
                tunnel = true;
                requestEnded = false;
                reader.tunnel();
            }
            endsWithClose = tunnel || framing == BodyFraming.NONE;
            keepAlive = !endsWithClose && reuse != ConnectionReuse.NONE && KeepAlive.isWanted(head);
            if (!keepAlive) {
                leaveLimiter();
            }
            if (tls == null) {
                pool.connector.splicer.offer(channel, reader, head, this);
            }
            current.response(head);
        }
    }

    @Override
    public boolean takesDirectReads() {
        return reading;
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (listener != null) {
            listener.readComplete();
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        buffers.writabilityChanged();
        if (listener != null && channel.isWritable()) {
            listener.writable();
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            inputEnded();
        } else if (event instanceof ChannelOutputShutdownEvent && !outputEnded) {
            writeFailed = true;
            if (responseEnded) {
                closed(); // There is no answer left to wait for.
            }
        }
    }

    private void inputEnded() {
        if (listener == null || !endsWithClose || responseEnded) {
            closed();
        } else if (endsInOrder()) {
            responseEnded = true;
            listener.content(LastHttpContent.EMPTY_LAST_CONTENT);
        } else if (tls != null && !writeFailed) {
            fail("the app closed the connection without TLS's close_notify, so its answer may be incomplete");
        } else {
            closed();
        }
    }

    /** Over TLS only close_notify vouches for the end (RFC 9112, 9.8). A WebSocket has a closing frame of its own. */
    private boolean endsInOrder() {
        if (tls == null) {
            return !writeFailed;
        }
        return tls.inputComplete() || (tunnel && webSocket && !writeFailed);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        NetworkErrors.logUnlessNetwork(cause);
        String refusal = pool.tls == null || everAnswered ? null : LateRefusal.check(pool.instance, pool.tls, cause);
        answered |= refusal != null; // Another try would get the same.
        fail(refusal != null ? refusal : "the connection failed: " + NetworkErrors.describe(cause));
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        closed();
        reader.release();
        writer.release();
        buffers.release();
        pool.closed(this);
    }

    private void closed() {
        fail(
                answered
                        ? "the app closed the connection before its answer was complete"
                        : "the app closed the connection without an answer");
    }

    private void fail(String cause) {
        UpstreamSide.Listener current = listener;
        listener = null;
        keepAlive = false;
        close();
        if (current != null) {
            if (!answered && reused) {
                pool.limiter.keepsAlive(false);
            }
            current.failed(answered, cause);
        }
    }
}
