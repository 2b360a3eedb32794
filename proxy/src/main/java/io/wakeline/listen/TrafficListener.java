package io.wakeline.listen;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.AsciiString;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.GlobalEventExecutor;
import io.wakeline.app.PortRoute;
import io.wakeline.exchange.LoopContext;
import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.reply.Outcome;
import io.wakeline.listen.client.ClientConnections;
import io.wakeline.listen.client.HealthCheckResponder;
import io.wakeline.listen.client.LingeringClose;
import io.wakeline.listen.client.ListenerContext;
import io.wakeline.listen.client.ListenerContext.Stage;
import io.wakeline.listen.client.PartialHeadBudget;
import io.wakeline.listen.client.TrustedProxies;
import io.wakeline.net.fastpath.FairReadQueue;
import io.wakeline.net.fastpath.Transport;
import io.wakeline.net.http1.Http1Writer;
import io.wakeline.tls.ServerTls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The traffic ports and every connection that they have accepted. Thread-safe. */
public final class TrafficListener {
    private static final AsciiString HTTP = AsciiString.cached("http");
    private static final AsciiString HTTPS = AsciiString.cached("https");

    private final Transport transport;
    private final TrustedProxies trusted;
    private final Map<Integer, Supplier<Optional<PortRoute>>> portRoutes = new ConcurrentHashMap<>();
    private final AtomicReference<Stage> stage = new AtomicReference<>(Stage.SERVING);
    private final Map<EventLoop, ListenerContext> contexts = new HashMap<>();
    private final Map<Channel, ConnectionAcceptor.PortHandler> handlers = new ConcurrentHashMap<>();
    private final EventLoop portLoop;
    private final ConnectionAcceptor acceptor;
    private final ChannelGroup ports = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private final ChannelGroup connections = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private volatile BooleanSupplier ready = () -> true;

    public TrafficListener(Transport transport, TrustedProxies trusted, Function<EventLoop, LoopContext> loopContexts) {
        this.transport = transport;
        this.trusted = trusted;
        HealthCheckResponder healthCheck =
                new HealthCheckResponder(() -> stage.get() == Stage.SERVING && ready.getAsBoolean());
        for (EventLoop loop : transport.loops()) {
            ListenerContext context = new ListenerContext(
                    loopContexts.apply(loop),
                    new ClientConnections(),
                    new PartialHeadBudget(transport.loops().size()),
                    transport.writeBudget(loop),
                    transport.kernelBuffers(loop),
                    new FairReadQueue(loop),
                    transport.sockets(),
                    healthCheck,
                    stage);
            contexts.put(loop, context);
        }
        portLoop = transport.loops().get(0);
        acceptor = new ConnectionAcceptor(portLoop, transport.sockets(), List.copyOf(contexts.values()));
    }

    /** Binds a port, with TLS unless that is null. Clients queue in the kernel until {@link #accept}. */
    public InetSocketAddress bind(InetSocketAddress address, @Nullable ServerTls tls) throws IOException {
        ChannelFuture bound = transport
                .server(portLoop)
                .option(ChannelOption.AUTO_READ, false)
                .option(ChannelOption.SO_BACKLOG, 65_535)
                .handler(acceptor)
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
        ports.add(bound.channel());
        handlers.put(bound.channel(), (channel, admitted) -> handOff(channel, tls, admitted));
        bound.channel().closeFuture().addListener(closed -> handlers.remove(bound.channel()));
        return (InetSocketAddress) bound.channel().localAddress();
    }

    /** Binds a port whose connections follow a port route, and accepts at once. Empty once the drain has begun. */
    Optional<Channel> bindServicePort(InetSocketAddress address, Supplier<Optional<PortRoute>> portRoute)
            throws IOException {
        if (stage.get() == Stage.DRAINING) {
            return Optional.empty();
        }
        InetSocketAddress bound = bind(address, null);
        // Kept when the port closes, for a connection that is still being handed to its loop.
        portRoutes.put(bound.getPort(), portRoute);
        Optional<Channel> port =
                ports.stream().filter(one -> bound.equals(one.localAddress())).findFirst();
        port.ifPresent(one -> acceptor.open(one, (channel, admitted) -> handOff(channel, null, admitted)));
        return port;
    }

    /** Makes the health check of the traffic ports depend on this too. The event loops call it. */
    public void readyWhile(BooleanSupplier condition) {
        ready = condition;
    }

    public void accept() {
        handlers.forEach(acceptor::open);
    }

    private ChannelFuture handOff(SocketChannel channel, @Nullable ServerTls tls, boolean admitted) {
        channel.pipeline().addLast(new ChannelInitializer<SocketChannel>() {
            @Override
            protected void initChannel(SocketChannel added) {
                initConnection(added, tls, admitted);
            }
        });
        ChannelFuture registered = transport.register(channel);
        connections.add(channel);
        return registered;
    }

    private void initConnection(SocketChannel channel, @Nullable ServerTls tls, boolean admitted) {
        channel.config().setAllowHalfClosure(true).setKeepAlive(true);
        ListenerContext listener = Objects.requireNonNull(contexts.get(channel.eventLoop()));
        InetAddress peer = channel.remoteAddress().getAddress();
        ConnectionInfo origin = new ConnectionInfo(
                AsciiString.of(NetUtil.toAddressString(peer)),
                tls == null ? HTTP : HTTPS,
                trusted.trusts(peer),
                portRoutes.get(channel.localAddress().getPort()));
        listener.connections().add(channel);
        if (!admitted) {
            listener.loopContext().recorder().record(null, Outcome.QUEUE_FULL, 503, 0, 0);
            if (tls == null) {
                refuse(channel, listener, transport.sockets().exhausted());
            } else {
                channel.close(); // An answer would need a handshake, and so the memory that is short.
            }
            return;
        }
        if (tls != null) {
            channel.pipeline().addLast(tls.newHandler(channel.alloc()));
        }
        ProtocolDetector detector = new ProtocolDetector(listener, origin, channel);
        channel.pipeline().addLast(detector);
        if (listener.draining()) {
            detector.drain();
        }
    }

    /** Answers before the request is read, and so in HTTP/1.1, which is all that can be assumed. */
    private static void refuse(Channel channel, ListenerContext listener, boolean atOnce) {
        ChannelHandler last = new ChannelInboundHandlerAdapter();
        ChannelHandlerContext context = channel.pipeline().addLast(last).context(last);
        Http1Writer writer = new Http1Writer(context, listener.writeBudget().account(channel::close));
        String body = "queue-full: the proxy has as many connections as its memory and open files allow\n";
        writer.text(
                "HTTP/1.1 503 Service Unavailable\r\nWakeline-Outcome: queue-full\r\nRetry-After: 1\r\nConnection: close\r\n");
        writer.field("Content-Length", Integer.toString(body.length()));
        writer.endHead(false);
        LingeringClose.after(writer.text(body).finish(), context, atOnce);
    }

    /** Goes on accepting, but asks clients not to use their connections again. */
    public void disableKeepAlive() {
        stage.set(Stage.STOPPING);
    }

    /** Stops accepting, and closes each connection once it is idle. */
    public void drain() {
        stage.set(Stage.DRAINING);
        closePorts();
        contexts.forEach((loop, listener) -> loop.execute(listener.connections()::drain));
    }

    /** From now on, cuts every tunnel that carries nothing for this long. */
    public void cutSilentTunnels(Duration silence) {
        contexts.forEach((loop, listener) ->
                loop.execute(() -> listener.loopContext().tunnels().limitSilence(silence)));
    }

    private void closePorts() {
        ports.close().awaitUninterruptibly();
        acceptor.admitAll().awaitUninterruptibly();
    }

    /** Waits until no connection is left, and returns false if the time ran out first. */
    public boolean awaitEmpty(Duration limit) {
        return connections.newCloseFuture().awaitUninterruptibly(limit.toMillis());
    }

    /** Resets what is left, so that no response that is under way looks complete. */
    public void cut() {
        closePorts();
        connections.forEach(channel -> channel.eventLoop().execute(() -> LingeringClose.resetOnClose(channel)));
        connections.close().awaitUninterruptibly();
    }
}
