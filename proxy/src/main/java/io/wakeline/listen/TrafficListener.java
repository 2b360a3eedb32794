package io.wakeline.listen;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.ChannelMatcher;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.AsciiString;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.GlobalEventExecutor;
import io.wakeline.app.PortRoute;
import io.wakeline.exchange.LoopContext;
import io.wakeline.exchange.OpenTunnels;
import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.reply.Outcome;
import io.wakeline.listen.client.ClientConnections;
import io.wakeline.listen.client.HealthCheckResponder;
import io.wakeline.listen.client.LingeringClose;
import io.wakeline.listen.client.ListenerContext;
import io.wakeline.listen.client.ListenerContext.Stage;
import io.wakeline.listen.client.PartialHeadBudget;
import io.wakeline.listen.client.TrustedProxies;
import io.wakeline.listen.tcp.TcpConnection;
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
import java.util.concurrent.TimeUnit;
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
    private final AtomicReference<Stage> stage = new AtomicReference<>(Stage.SERVING);
    private final Map<EventLoop, ListenerContext> contexts = new HashMap<>();
    private final Map<Channel, ConnectionAcceptor.PortHandler> handlers = new ConcurrentHashMap<>();
    private final EventLoop portLoop;
    private final ConnectionAcceptor acceptor;
    private final ChannelGroup ports = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private final ChannelGroup connections = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private final ChannelGroup tcpConnections = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private final Map<Channel, Supplier<Optional<PortRoute>>> portRoutes = new ConcurrentHashMap<>();
    private volatile boolean accepting;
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
                    transport.splicer(loop),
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
        return (InetSocketAddress) bind(address, tls, null).localAddress();
    }

    /** Binds a port whose connections follow a port route. Empty once the drain has begun. */
    public Optional<Channel> bindRouted(InetSocketAddress address, Supplier<Optional<PortRoute>> portRoute)
            throws IOException {
        return stage.get() == Stage.DRAINING ? Optional.empty() : Optional.of(bind(address, null, portRoute));
    }

    /** Closes such a port, and each of its HTTP connections once that is idle. Its TCP connections go on. */
    void closeRouted(Channel port) {
        port.close().awaitUninterruptibly();
        contexts.forEach(
                (loop, listener) -> loop.execute(() -> listener.connections().drain(port)));
    }

    private Channel bind(
            InetSocketAddress address, @Nullable ServerTls tls, @Nullable Supplier<Optional<PortRoute>> portRoute)
            throws IOException {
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
        Channel port = bound.channel();
        ConnectionAcceptor.PortHandler handler = (channel, admitted) -> handOff(channel, tls, portRoute, admitted);
        ports.add(port);
        handlers.put(port, handler);
        if (portRoute != null) {
            portRoutes.put(port, portRoute);
        }
        port.closeFuture().addListener(closed -> {
            handlers.remove(port);
            portRoutes.remove(port);
        });
        if (accepting) {
            acceptor.open(port, handler);
        }
        return port;
    }

    /** Makes the health check of the traffic ports depend on this too. The event loops call it. */
    public void readyWhile(BooleanSupplier condition) {
        ready = condition;
    }

    public void accept() {
        accepting = true;
        handlers.forEach(acceptor::open);
    }

    private ChannelFuture handOff(
            SocketChannel channel,
            @Nullable ServerTls tls,
            @Nullable Supplier<Optional<PortRoute>> portRoute,
            boolean admitted) {
        ChannelFuture registered = transport.register(channel, () -> initConnection(channel, tls, portRoute, admitted));
        connections.add(channel);
        return registered;
    }

    private void initConnection(
            SocketChannel channel,
            @Nullable ServerTls tls,
            @Nullable Supplier<Optional<PortRoute>> portRoute,
            boolean admitted) {
        channel.config().setAllowHalfClosure(true);
        ListenerContext listener = Objects.requireNonNull(contexts.get(channel.eventLoop()));
        InetAddress peer = channel.remoteAddress().getAddress();
        ConnectionInfo origin = new ConnectionInfo(
                peer,
                AsciiString.of(NetUtil.toAddressString(peer)),
                tls == null ? HTTP : HTTPS,
                trusted.trusts(peer),
                portRoute);
        Optional<PortRoute> tcpRoute =
                portRoute == null ? Optional.empty() : portRoute.get().filter(listener.loopContext()::carriesTcp);
        if (tcpRoute.isPresent()) {
            tcpConnections.add(channel);
            new TcpConnection(listener, origin, channel, tcpRoute.get()).start(admitted);
        } else {
            initHttp(channel, listener, origin, tls, admitted);
        }
    }

    private void initHttp(
            SocketChannel channel,
            ListenerContext listener,
            ConnectionInfo origin,
            @Nullable ServerTls tls,
            boolean admitted) {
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
        channel.pipeline().addLast("detector", detector);
        if (listener.draining() || !channel.parent().isOpen()) {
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
        drain(port -> true);
    }

    /**
     * Drains where nobody else serves until this is gone, and so cuts every tunnel that carries nothing for this long.
     * TCP ports and connections are left to {@link #drainTcp}.
     */
    public void drainAlone(Duration silence) {
        drain(port -> !carriesTcp(port));
        limitSilence(LoopContext::tunnels, silence);
    }

    /**
     * Waits for the last request, since an app may need its database to answer it. Then, or at the limit, closes the TCP
     * ports and cuts every TCP connection that carries nothing for this long.
     */
    public void drainTcp(Duration silence, Duration limit) {
        // Only TCP ports are still open, and a connection that one has just accepted is not in the group yet.
        connections
                .newCloseFuture(channel ->
                        !tcpConnections.contains(channel) && !channel.parent().isOpen())
                .awaitUninterruptibly(limit.toNanos(), TimeUnit.NANOSECONDS);
        closePorts(port -> true);
        limitSilence(LoopContext::relays, silence);
    }

    private void drain(ChannelMatcher closing) {
        stage.set(Stage.DRAINING);
        closePorts(closing);
        contexts.forEach((loop, listener) -> loop.execute(listener.connections()::drain));
    }

    private boolean carriesTcp(Channel port) {
        LoopContext any = Objects.requireNonNull(contexts.get(portLoop)).loopContext();
        return portRoutes
                .getOrDefault(port, Optional::empty)
                .get()
                .filter(any::carriesTcp)
                .isPresent();
    }

    private void limitSilence(Function<LoopContext, OpenTunnels> kind, Duration silence) {
        contexts.forEach((loop, listener) ->
                loop.execute(() -> kind.apply(listener.loopContext()).limitSilence(silence)));
    }

    private void closePorts(ChannelMatcher which) {
        ports.close(which).awaitUninterruptibly();
        acceptor.admitAll().awaitUninterruptibly();
    }

    /** Waits until no connection is left, and returns false if the time ran out first. */
    public boolean awaitEmpty(Duration limit) {
        return connections.newCloseFuture().awaitUninterruptibly(limit.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Resets what is left, so that no response that is under way looks complete. */
    public void cut() {
        closePorts(port -> true);
        connections.forEach(channel -> channel.eventLoop().execute(() -> LingeringClose.resetOnClose(channel)));
        connections.close().awaitUninterruptibly();
    }
}
