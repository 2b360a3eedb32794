package io.wakeline.upstream;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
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
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import io.wakeline.exchange.ConnectionReuse;
import io.wakeline.exchange.PinnedConnection;
import io.wakeline.exchange.UpstreamSide;
import io.wakeline.exchange.head.OutboundHead;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.hold.TrackedInstance;
import io.wakeline.net.BodyFraming;
import io.wakeline.net.EventBatchCounter;
import io.wakeline.net.NetworkErrors;
import io.wakeline.net.SocketBuffers;
import io.wakeline.net.WriteBufferBudget;
import io.wakeline.net.fastpath.BodySplicer;
import io.wakeline.net.http1.Http1Reader;
import io.wakeline.net.http1.Http1Writer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One HTTP/1.1 connection to an instance, used by one exchange at a time. Belongs to its event loop. */
final class Http1UpstreamConnection extends ChannelInboundHandlerAdapter
        implements UpstreamSide, PinnedConnection, BodySplicer.Sink {
    private final Http1Pool pool;
    private final DuplexChannel channel;
    private final WriteBufferBudget.Queue queue;
    private final SocketBuffers buffers;
    private Http1Reader reader;
    private Http1Writer writer;
    private UpstreamSide.@Nullable Listener listener;

    private ConnectionReuse reuse = ConnectionReuse.POOLED;

    /** Whether another client's request came before this one. */
    private boolean secondHand;

    private long lentInBatch;
    private long readInBatch;

    private boolean everAnswered;
    private boolean inCrowd = true;
    private boolean reading = true;

    private boolean upgrading;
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

    /** The pool's sweep in which this connection was last given back. */
    int idleSince;

    /** When that was, if the instance has yet to show that it keeps connections. */
    long idleSinceNanos = System.nanoTime();

    boolean everLent;

    @SuppressWarnings("NullAway.Init") // handlerAdded sets them before anything else runs
    Http1UpstreamConnection(Http1Pool pool, DuplexChannel channel, Connector connector) {
        this.queue = connector.writeBudget().queue(this::overflow);
        this.buffers = new SocketBuffers(channel, connector.kernelBuffers(), this::overflow);
        this.pool = pool;
        this.channel = channel;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        reader = Http1Reader.ofResponses(context);
        writer = new Http1Writer(context, queue);
    }

    void lend(UpstreamSide.Listener borrower) {
        listener = borrower;
        reuse = pool.reuseFor(borrower);
        secondHand = everLent && reuse != ConnectionReuse.PINNED;
        lentInBatch = pool.batches().current();
        everLent = true;
        queue.of(borrower.origin());
        buffers.of(borrower.origin());
        answered = false;
        endsWithClose = false;
        requestEnded = false;
        responseEnded = false;
        borrower.connected(this);
    }

    @Override
    public void resume(UpstreamSide.Listener borrower) {
        pool.pins().remove(this);
        lend(borrower);
    }

    @Override
    public void close() {
        leaveCrowd();
        channel.close();
    }

    /** As soon as the end is certain, because the app may serve its next connection before we see this one close. */
    private void leaveCrowd() {
        if (inCrowd) {
            inCrowd = false;
            pool.limiter().closed(everAnswered);
        }
    }

    @Override
    public boolean open() {
        return channel.isActive();
    }

    void whenClosed(Runnable task) {
        channel.closeFuture().addListener(closed -> task.run());
    }

    @Override
    public void start(OutboundHead outbound) {
        RequestHead request = outbound.request();
        reader.headOnly(request.method().equals(HttpMethod.HEAD));
        upgrading = request.upgrade() != null;
        Http1RequestWriter.write(outbound, reuse == ConnectionReuse.NONE, writer);
    }

    @Override
    public void send(HttpContent content) {
        requestEnded = content instanceof LastHttpContent;
        writer.body(content);
        if (tunnel && requestEnded) {
            writer.finish().addListener(sent -> {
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
        return channel.isWritable();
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
        checkForStrayBytes();
        boolean clean = keepAlive && !tunnel && reader.unread() == 0;
        if (!requestEnded || !responseEnded) {
            abort();
        } else if (clean && reuse.shared() && writer.allSent()) {
            reading(true);
            pool.giveBack(this);
        } else if (clean && reuse == ConnectionReuse.PINNED && last != null && last.keeps(this)) {
            reading(true);
            pool.pins().add(this);
        } else {
            writer.finish().addListener(ChannelFutureListener.CLOSE);
            if (channel.isOpen()) {
                Future<?> patience = channel.eventLoop().schedule(this::close, 1, TimeUnit.MINUTES);
                channel.closeFuture().addListener(closed -> patience.cancel(false));
            }
        }
    }

    @Override
    public @Nullable Channel bareSocket() {
        return listener == null ? null : listener.bareSocket();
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
        }
        close();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        buffers.received(((ByteBuf) bytes).readableBytes());
        reader.add((ByteBuf) bytes);
        if (!everAnswered && inCrowd) {
            everAnswered = true;
            pool.limiter().answered();
        }
        if (listener == null || responseEnded) {
            checkForStrayBytes();
            // Nothing was asked, so the next answer could not be trusted.
            broke("the app sent bytes beyond its answer");
            return;
        }
        if (!answered && secondHand) {
            if (cameBeforeRequest()
                    && UnexpectedBytesCheck.idleTimeout(reader.peek(UnexpectedBytesCheck.SAMPLE_BYTES))) {
                broke("the app had closed the idle connection with 408");
                return;
            }
            if (mayBeAnothersAnswer()) {
                broke("the app sends stray bytes, so its answer may have been another client's");
                return;
            }
            pool.limiter().keepsAlive(true);
        }
        readInBatch = pool.batches().current();
        answered = true;
        UpstreamSide.Listener hearing = listener;
        for (HttpObject next; listener == hearing && !responseEnded && (next = reader.next()) != null; ) {
            if (next.decoderResult().isFailure()) {
                invalid(next);
            } else if (next instanceof HttpResponse head) {
                head(head, hearing);
            } else if (!interim) {
                responseEnded = next instanceof LastHttpContent;
                hearing.content((HttpContent) next);
            }
        }
    }

    private boolean cameBeforeRequest() {
        long batch = pool.batches().current();
        // One that is lent while it is being read is read again at once, and may then have its true answer.
        return batch != EventBatchCounter.NONE && batch == lentInBatch && batch != readInBatch;
    }

    /** Whether the first bytes were there before the request, or the instance has been found out since that left. */
    private boolean mayBeAnothersAnswer() {
        return (cameBeforeRequest()
                        && UnexpectedBytesCheck.seen(pool.tracked(), reader.peek(UnexpectedBytesCheck.SAMPLE_BYTES)))
                || pool.tracked().unexpectedData() == TrackedInstance.UnexpectedData.RESPONSE;
    }

    private void invalid(HttpObject failed) {
        Throwable why = failed.decoderResult().cause();
        ReferenceCountUtil.release(failed);
        if (!Http1Reader.unrecognised(failed)) {
            broke("the answer is invalid: " + NetworkErrors.describe(why));
            return;
        }
        if (secondHand) {
            UnexpectedBytesCheck.mark(pool.tracked(), TrackedInstance.UnexpectedData.BYTES);
        }
        broke("the answer does not begin with a valid HTTP/1 status line");
    }

    /** On a connection that ends anyway they can reach nobody. */
    private void checkForStrayBytes() {
        if (reader.unread() > 0 && responseEnded && keepAlive) {
            UnexpectedBytesCheck.seen(pool.tracked(), reader.peek(UnexpectedBytesCheck.SAMPLE_BYTES));
        }
    }

    private void head(HttpResponse head, UpstreamSide.Listener hearing) {
        int code = head.status().code();
        BodyFraming framing = reader.framing();
        interim = code < 200 && code != 101;
        if (framing == BodyFraming.AMBIGUOUS) {
            broke("the answer's Content-Length and Transfer-Encoding fields are ambiguous");
        } else if (framing == BodyFraming.UNKNOWN_CODING) {
            broke("the answer has a transfer coding other than chunked");
        } else if (code == 101 && !upgrading) {
            broke("the app answered 101 to a request that offered no upgrade");
        } else if (interim) {
            hearing.interim(head);
        } else {
            if (code == 101) {
                tunnel = true;
                requestEnded = false;
                reader.tunnel();
            }
            endsWithClose = tunnel || framing == BodyFraming.NONE;
            keepAlive = !endsWithClose && reuse != ConnectionReuse.NONE && HttpUtil.isKeepAlive(head);
            if (!keepAlive) {
                leaveCrowd();
            }
            pool.splicer().offer(channel, reader, head, this);
            hearing.response(head);
        }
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
            if (listener != null && endsWithClose && !responseEnded && !writeFailed) {
                responseEnded = true;
                listener.content(LastHttpContent.EMPTY_LAST_CONTENT);
            } else {
                closed();
            }
        } else if (event instanceof ChannelOutputShutdownEvent && !outputEnded) {
            writeFailed = true;
            if (responseEnded) {
                closed(); // There is no answer left to wait for.
            }
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        NetworkErrors.logUnlessNetwork(cause);
        broke("the connection failed: " + NetworkErrors.describe(cause));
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
        broke(
                answered
                        ? "the app closed the connection before its answer was complete"
                        : "the app closed the connection without an answer");
    }

    private void broke(String cause) {
        UpstreamSide.Listener hearing = listener;
        listener = null;
        keepAlive = false;
        close();
        if (hearing != null) {
            if (!answered && secondHand) {
                pool.limiter().keepsAlive(false);
            }
            hearing.broke(answered, cause);
        }
    }
}
