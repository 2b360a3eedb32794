package io.wakeline.listen.http1;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.ReferenceCountUtil;
import io.wakeline.exchange.Exchange;
import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.head.Navigation;
import io.wakeline.exchange.reply.LocalReply;
import io.wakeline.exchange.side.DeadlineTimer;
import io.wakeline.exchange.side.PinnedConnections;
import io.wakeline.listen.client.ClientConnection;
import io.wakeline.listen.client.LingeringClose;
import io.wakeline.listen.client.ListenerContext;
import io.wakeline.listen.client.MalformedRequest;
import io.wakeline.listen.client.PartialHeadBudget;
import io.wakeline.net.NetworkErrors;
import io.wakeline.net.SocketBuffers;
import io.wakeline.net.fastpath.DirectReader;
import io.wakeline.net.http1.Http1Reader;
import io.wakeline.net.http1.Http1Writer;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A client's HTTP/1 connection: one {@link Http1ClientRequest} after another. Belongs to its event loop.
 *
 * <p>An exchange can end inside any call that is made to it, so {@link #pump} looks at the state afresh at each step,
 * and a call to it from within itself only lets the outer one go on.
 */
public final class Http1Connection extends ChannelInboundHandlerAdapter
        implements ClientConnection, DirectReader.Handler, PartialHeadBudget.Holder {

    /** Reading goes on during an exchange, to see the client leave, until this much of the next request waits. */
    private static final int PIPELINED_BYTES = 4096;

    /** Wakeline's own answers wait for nothing, so a pipeline of them would keep the loop to itself. */
    private static final int REQUESTS_IN_A_TURN = 16;

    final ListenerContext listener;
    final ConnectionInfo origin;
    final DeadlineTimer timer;
    final PinnedConnections pins = new PinnedConnections();
    private final Http1IdleTimer idleTimer;
    private ChannelHandlerContext context;
    private Http1Reader reader;
    private Http1Writer writer;
    private SocketBuffers buffers;
    private @Nullable Http1ClientRequest request;
    private @Nullable Http1ClientRequest notifiedOfEnd;

    private boolean bodyWanted = true;
    private boolean autoRead = true;
    private boolean inputEnded;
    private boolean draining;
    private boolean pumping;
    private int requestsInTurn;
    private boolean awaitsTurn;
    private boolean done;
    private boolean uncounted;

    @SuppressWarnings("NullAway.Init") // handlerAdded sets them before anything else runs
    public Http1Connection(ListenerContext listener, ConnectionInfo origin, DeadlineTimer timer) {
        this.listener = listener;
        this.origin = origin;
        this.timer = timer;
        this.idleTimer = new Http1IdleTimer(timer, listener.loopContext().clock(), this::expire);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
        context = added;
        reader = Http1Reader.ofRequests(added);
        writer = new Http1Writer(added, listener.writeBudget().account(this::overflow));
        buffers = new SocketBuffers(added.channel(), listener.kernelBuffers(), this::overflow).ownedBy(origin);
        idleTimer.forHead();
    }

    @Override
    public void channelRead(ChannelHandlerContext ignored, Object bytes) {
        buffers.received(((ByteBuf) bytes).readableBytes());
        reader.add((ByteBuf) bytes);
        pump();
    }

    @Override
    public boolean takesDirectReads() {
        return autoRead && !done;
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext ignored) {
        withExchange(Exchange::readComplete);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext ignored) {
        buffers.writabilityChanged();
        if (writable()) {
            withExchange(Exchange::clientWritable);
            resume();
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ignored, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            inputEnded = true;
            resume();
        }
    }

    @Override
    public void drain() {
        draining = true;
        if (request == null && !reader.inHead()) {
            finish();
        }
    }

    /** Whether the response that begins now must be the last. */
    boolean closing() {
        return draining || listener.stopping();
    }

    @Override
    public boolean shed(long ifIdleSince) {
        boolean quiet = !done
                && (request == null || request.exchange() == null)
                && takesRequests()
                && idleTimer.beganBefore(ifIdleSince);
        if (quiet) {
            close();
        }
        return quiet;
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ignored, Throwable cause) {
        NetworkErrors.logUnlessNetwork(cause);
        close();
    }

    @Override
    public void channelInactive(ChannelHandlerContext ignored) {
        buffers.release();
        close();
    }

    private void pump() {
        if (pumping) {
            return;
        }
        pumping = true;
        requestsInTurn = 0;
        try {
            for (HttpObject next; wantsInput() && (next = reader.next()) != null; ) {
                take(next);
            }
        } finally {
            pumping = false;
        }
        if (done) {
            reader.release();
        } else {
            afterPump();
        }
    }

    private boolean wantsInput() {
        if (!done && request != null && request.requestEnded() && request.exchange() == null) {
            request = null;
            buffers.idle();
            idleTimer.forNextRequest();
            if (++requestsInTurn == REQUESTS_IN_A_TURN) {
                awaitsTurn = true;
                listener.readQueue().add(this::takeTurn);
            }
        }
        return !done && (request == null ? takesRequests() : !request.requestEnded());
    }

    private boolean takesRequests() {
        return !awaitsTurn && writable();
    }

    private void takeTurn() {
        awaitsTurn = false;
        try {
            resume();
        } catch (RuntimeException thrown) {
            exceptionCaught(context, thrown); // As after a read that throws.
        }
    }

    private void take(HttpObject next) {
        if (next instanceof HttpRequest head) {
            idleTimer.headArrived();
            request = new Http1ClientRequest(this, writer, head);
            try {
                request.start(Http1HeadValidator.check(head, reader, context.channel()));
            } catch (MalformedRequest malformed) {
                request.refuse(malformed.reply(), Navigation.of(head.method().name(), head.headers()::get));
            }
        } else if (next.decoderResult().isSuccess()) {
            Objects.requireNonNull(request).content((HttpContent) next);
        } else {
            ReferenceCountUtil.release(next);
            Objects.requireNonNull(request).refuse(LocalReply.badRequest(400, "a chunk is malformed"));
        }
    }

    private void afterPump() {
        boolean busy = request != null && request.exchange() != null;
        if (!busy
                && (inputEnded || draining || listener.draining())
                && takesRequests()
                && (inputEnded || !reader.inHead())) {
            finish();
        } else if (request != null && inputEnded && notifiedOfEnd != request) {
            notifiedOfEnd = request;
            request.inputEnded();
        } else if (request == null && takesRequests() && reader.inHead()) {
            idleTimer.forHead();
        }
        if (request != null && request.held()) {
            reader.releaseIdleParser();
        }
        reading(bodyWanted);
        listener.partialHeads().charge(this, reader.keptBytes());
    }

    private void resume() {
        if (!pumping) {
            pump();
            withExchange(Exchange::readComplete);
        }
    }

    private void withExchange(Consumer<Exchange> action) {
        Exchange exchange = request == null ? null : request.exchange();
        if (exchange != null) {
            action.accept(exchange);
        }
    }

    private void expire() {
        if (request == null && idleTimer.timingHead() && reader.inHead()) {
            evict("the headers took longer than 30 s");
        } else {
            close();
        }
    }

    /** Ends the connection of a client that is too slow, with an answer if none has begun. */
    @Override
    public void evict(String why) {
        if (request == null) {
            request = new Http1ClientRequest(
                    this, writer, new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/"));
        }
        request.refuse(LocalReply.badRequest(408, why));
        finish();
    }

    boolean writable() {
        return writer.writable();
    }

    /** With TLS a connection takes more than a held request is charged for it. */
    boolean hasSpareSocket() {
        return listener.sockets().hasSpare() && origin.scheme().contentEquals(HttpScheme.HTTP.name());
    }

    private void setUncounted(boolean held) {
        if (uncounted && !held) {
            uncounted = false;
            listener.sockets().recount();
        } else if (held && !uncounted && hasSpareSocket()) {
            uncounted = listener.sockets().uncount();
        }
    }

    /** An exchange calls this when it has an instance, and so it also follows whether the request is held. */
    void reading(boolean on) {
        setUncounted(!done && request != null && request.held());
        bodyWanted = on;
        boolean backlog =
                reader.unread() > PIPELINED_BYTES && (request == null ? !takesRequests() : request.requestEnded());
        if (!done && autoRead != (on && !backlog)) {
            autoRead = !autoRead;
            context.channel().config().setAutoRead(autoRead);
            buffers.reading(autoRead);
        }
    }

    void tunnel() {
        reader.tunnel();
        notifiedOfEnd = null;
        context.executor().execute(this::resume);
    }

    void endOutput() {
        writer.finish().addListener(sent -> LingeringClose.endOutput(context));
    }

    /** The exchange is over, and the next request may follow. */
    void readNextRequest() {
        if (!done) {
            bodyWanted = true;
            if (request != null && !request.requestEnded()) {
                idleTimer.forUnwantedBody();
            }
            resume();
        }
    }

    /** Closes once the client has had the chance to read all that was written. */
    void finish() {
        if (!done) {
            boolean quiet = quiet();
            ChannelFuture sent = writer.finish();
            stop();
            LingeringClose.after(sent, context, quiet);
        }
    }

    /** Whether the client has nothing left to send. */
    boolean quiet() {
        return inputEnded || (reader.unread() == 0 && (request == null || request.requestEnded()));
    }

    private void overflow() {
        withExchange(exchange -> exchange.fail(LocalReply.OVERFLOW));
        reset();
    }

    void reset() {
        LingeringClose.resetOnClose(context.channel());
        close();
        context.close(); // Also if it was only waiting for the client to read the rest.
    }

    void close() {
        if (!done) {
            stop();
            context.close();
            withExchange(Exchange::clientLeft);
        }
    }

    private void stop() {
        done = true;
        timer.cancel();
        pins.close();
        setUncounted(false);
        listener.partialHeads().release(this);
        writer.release();
        reader.release();
    }
}
