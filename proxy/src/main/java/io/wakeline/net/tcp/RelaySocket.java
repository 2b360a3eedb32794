package io.wakeline.net.tcp;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.wakeline.net.NetworkErrors;
import io.wakeline.net.SocketBuffers;
import io.wakeline.net.fastpath.BodySplicer;
import io.wakeline.net.fastpath.TcpKeepAlive;
import io.wakeline.net.fastpath.UnsentLimit;
import org.jspecify.annotations.Nullable;

/** One of a relay's two sockets. It writes what it reads to the other, and stops reading while that one is full. */
final class RelaySocket extends ChannelInboundHandlerAdapter implements BodySplicer.Source, BodySplicer.Sink {
    /** A read of this size starts splicing. For less, the third system call costs more than the two copies. */
    private static final int BULK_BYTES = 32 * 1024;

    /** Splicing stops after so many smaller moves in a row. The tail of one large message is not enough. */
    private static final int SMALL_MOVES = 4;

    /** Reading stops as soon as the kernel refuses a byte. Reading on would copy what can be spliced a moment later. */
    private static final WriteBufferWaterMark NO_QUEUE = new WriteBufferWaterMark(1, 1);

    private final TcpRelay relay;
    private final Channel channel;
    private final BodySplicer splicer;
    private final SocketBuffers buffers;
    private final UnsentLimit unsent;
    private final RelayWriter writer;
    private int smallMoves = SMALL_MOVES;
    private boolean inputEnded;
    private boolean outputEnded;

    /** Whether a write has failed. What the peer sent before that is still read and passed on. */
    private boolean failed;

    RelaySocket(TcpRelay relay, Channel channel, TcpRelay.Resources resources) {
        this.relay = relay;
        this.channel = channel;
        this.splicer = resources.splicer();
        this.buffers = new SocketBuffers(channel, resources.kernelBuffers(), relay::overflow).ownedBy(relay);
        this.unsent = new UnsentLimit(channel, resources.kernelBuffers());
        // If this process dies, the kernel resets the connection, so that a cut stream does not look complete.
        channel.config().setOption(ChannelOption.SO_LINGER, 0);
        channel.config().setAutoClose(false).setWriteBufferWaterMark(NO_QUEUE);
        TcpKeepAlive.shorten(channel);
        this.writer = new RelayWriter(
                channel.pipeline().addLast(this).context(this),
                resources.writeBudget().account(relay::overflow).ownedBy(relay),
                this::writeFailed);
    }

    private RelaySocket other() {
        return relay.otherThan(this);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        buffers.received(bytes.readableBytes());
        if (bytes.readableBytes() >= BULK_BYTES) {
            smallMoves = 0;
            splicer.follow(channel, this, this);
        } else if (smallMoves >= SMALL_MOVES) {
            other().buffers.idle(); // As a rule, one who speaks has heard all that the other had to say.
            unsent.lowerIfUnused();
        }
        forward(bytes);
    }

    /** Takes over bytes that were read from this socket. */
    void forward(ByteBuf bytes) {
        RelaySocket to = other();
        relay.moved(this);
        if (to.failed) {
            bytes.release();
            return;
        }
        to.writer.write(bytes);
        if (!to.channel.isWritable() && !to.failed) {
            reading(false);
        }
    }

    void reading(boolean on) {
        if (channel.isOpen()) {
            channel.config().setAutoRead(on);
            buffers.reading(on || inputEnded);
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        buffers.writabilityChanged();
        if (channel.isWritable()) {
            relay.drained();
            other().reading(true);
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            endInput();
        }
    }

    void endInput() {
        if (failed) {
            // The write has used up the socket's error, so that a reset now reads like a FIN.
            relay.broke(this, true);
        } else if (!inputEnded && !relay.ended()) {
            inputEnded = true;
            buffers.reading(true);
            buffers.idle();
            other().writer.end(other()::outputEnded);
            relay.halfClosed(this);
        }
    }

    private void outputEnded() {
        outputEnded = true;
        other().endIfComplete();
    }

    /** A peer that has ended its stream has sent all of it, so that is delivered even if the peer is then gone. */
    private void endIfComplete() {
        if (inputEnded && other().outputEnded) {
            if (failed) {
                relay.broke(this, false);
            } else if (outputEnded) {
                relay.complete();
            }
        }
    }

    void writeFailed() {
        if (!failed) {
            failed = true;
            other().reading(true); // Or one that is stuck in a write would never read the rest.
            endIfComplete();
        }
    }

    boolean inputEnded() {
        return inputEnded;
    }

    boolean hasFailed() {
        return TcpKeepAlive.failed(channel);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        NetworkErrors.logUnlessNetwork(cause);
        relay.broke(this, true);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        relay.broke(this, true);
    }

    void close(boolean reset) {
        buffers.release();
        unsent.release();
        if (!reset && channel.isOpen()) {
            channel.config().setOption(ChannelOption.SO_LINGER, -1);
        }
        channel.close();
    }

    @Override
    public long remaining() {
        return smallMoves < SMALL_MOVES ? Long.MAX_VALUE : 0;
    }

    @Override
    public void bypassed(long count) {
        smallMoves = count < BULK_BYTES ? smallMoves + 1 : 0;
    }

    @Override
    public void reset() {
        relay.broke(this, true);
    }

    @Override
    public @Nullable Channel spliceTarget() {
        return !other().failed && channel.config().isAutoRead() ? other().writer.spliceTarget() : null;
    }

    @Override
    public void splicing(long bytes) {
        other().unsent.raise();
        buffers.received(bytes);
    }
}
