package io.wakeline.listen.tcp;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.NetUtil;
import io.wakeline.app.PortRoute;
import io.wakeline.exchange.TcpExchange;
import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.reply.LocalReply;
import io.wakeline.exchange.reply.Outcome;
import io.wakeline.exchange.side.TcpClientSide;
import io.wakeline.listen.client.LingeringClose;
import io.wakeline.listen.client.ListenerContext;
import io.wakeline.net.NetworkErrors;
import io.wakeline.net.SocketBuffers;
import io.wakeline.net.tcp.TcpRelay;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A client's TCP connection. It is the socket's handler until there is an instance, and then hands the socket to a
 * relay. Belongs to its event loop.
 */
public final class TcpConnection extends ChannelInboundHandlerAdapter implements TcpClientSide, TcpRelay.Listener {
    /**
     * A FIN does not say whether the client has left or waits for the answer. One that has sent nothing and means to
     * listen sends it at once. One that sends it later has given up on a server that speaks first, and passing a
     * hundred of those on would make MySQL block this host.
     */
    private static final long HALF_CLOSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final ListenerContext listener;
    private final ConnectionInfo origin;
    private final SocketChannel channel;
    private final TcpExchange exchange;
    private @Nullable TcpRelay relay;
    private @Nullable SocketBuffers paused;
    private long started;
    private boolean spoke;
    private boolean inputEnded;
    private boolean uncounted;

    public TcpConnection(ListenerContext listener, ConnectionInfo origin, SocketChannel channel, PortRoute route) {
        this.listener = listener;
        this.origin = origin;
        this.channel = channel;
        this.exchange = new TcpExchange(listener.loopContext(), this, route);
    }

    public void start(boolean admitted) {
        if (admitted) {
            channel.pipeline().addLast(this);
            exchange.start();
            started = listener.loopContext().clock().nanos();
        } else {
            exchange.fail(
                    Outcome.QUEUE_FULL.because("the proxy has as many connections as its memory and open files allow"));
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        spoke = true;
        exchange.received((ByteBuf) bytes);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            inputEnded = true;
            if (!spoke && listener.loopContext().clock().nanos() - started > HALF_CLOSE_NANOS) {
                exchange.clientLeft();
            }
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        NetworkErrors.logUnlessNetwork(cause);
        exchange.clientLeft();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        exchange.clientLeft();
    }

    @Override
    public ConnectionInfo origin() {
        return origin;
    }

    @Override
    public String localAddress() {
        return NetUtil.toSocketAddressString(
                NetUtil.toAddressString(channel.localAddress().getAddress()),
                channel.localAddress().getPort());
    }

    @Override
    public boolean hasSpareSocket() {
        return listener.sockets().hasSpare();
    }

    @Override
    public void held(boolean held) {
        if (held && !uncounted) {
            uncounted = listener.sockets().uncount();
        } else if (!held && uncounted) {
            uncounted = false;
            listener.sockets().recount();
        }
    }

    @Override
    public void pause() {
        if (paused == null) {
            channel.config().setAutoRead(false);
            paused = new SocketBuffers(channel, listener.kernelBuffers(), this::overflowed);
            paused.reading(false);
        }
    }

    private void releaseBuffers() {
        if (paused != null) {
            paused.release();
        }
    }

    @Override
    public void relayTo(Channel instance, ByteBuf sent) {
        releaseBuffers();
        channel.pipeline().remove(this);
        var resources = new TcpRelay.Resources(listener.writeBudget(), listener.kernelBuffers(), listener.splicer());
        relay = new TcpRelay(channel, instance, resources, this);
        relay.start(sent, inputEnded);
    }

    @Override
    public boolean spokeLast() {
        return relay != null && relay.clientSpokeLast();
    }

    @Override
    public void cut() {
        if (relay != null) {
            relay.cut();
        } else {
            releaseBuffers();
            LingeringClose.resetOnClose(channel);
            channel.close();
        }
    }

    @Override
    public void active() {
        exchange.active();
    }

    @Override
    public void completed() {
        exchange.completed();
    }

    @Override
    public void clientLeft() {
        exchange.clientLeft();
    }

    @Override
    public void instanceFailed() {
        exchange.resetByInstance();
    }

    @Override
    public void overflowed() {
        exchange.fail(LocalReply.OVERFLOW);
    }
}
