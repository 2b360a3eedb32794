package io.wakeline.net.fastpath;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.IntegerUnixChannelOption;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.ThreadAwareExecutor;
import io.netty.util.internal.PlatformDependent;
import io.wakeline.net.NetworkErrors;
import io.wakeline.net.SocketBudget;
import io.wakeline.net.SocketBuffers;
import io.wakeline.net.WriteBufferBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** The event loops of the request path, on epoll where it loads and on NIO elsewhere. */
public final class Transport implements AutoCloseable {
    /** By number, as {@link UnsentLimit#OPTION} is. */
    private static final ChannelOption<Integer> KEEP_ALIVE =
            new IntegerUnixChannelOption("wakeline.SO_KEEPALIVE", 1, 9);

    private final boolean epoll = Epoll.isAvailable();
    private final Map<Executor, BodySplicer> splicers = new ConcurrentHashMap<>();
    private final Map<Executor, EpollBatchSequence> batches = new ConcurrentHashMap<>();
    private final EventLoopGroup group;
    private final List<EventLoop> loops = new ArrayList<>();

    private final SocketBudget sockets;
    private final List<WriteBufferBudget> writeBudget;
    private final List<WriteBufferBudget> kernelBuffers;
    private final List<RecvByteBufAllocator> clientReads;

    public Transport(int threads, SocketBudget sockets) {
        this(threads, sockets, SocketBuffers.limitOfThisProcess());
    }

    /** {@code kernelBytes} is the limit for the buffers of stalled sockets. */
    public Transport(int threads, SocketBudget sockets, long kernelBytes) {
        this.sockets = sockets;
        IoHandlerFactory handlers = epoll ? this::epollHandler : NioIoHandler.newFactory();
        group = new MultiThreadIoEventLoopGroup(threads, new DefaultThreadFactory("wakeline-loop", true), handlers);
        group.forEach(loop -> loops.add((EventLoop) loop));
        // The other half of the direct memory is for reading, for TLS, and for what the allocator keeps spare.
        long memory = Math.min(
                PlatformDependent.maxDirectMemory(), Runtime.getRuntime().maxMemory());
        writeBudget = WriteBufferBudget.sharing(memory / 2, loops);
        kernelBuffers = WriteBufferBudget.sharing(kernelBytes, loops);
        clientReads = writeBudget.stream()
                .map(budget -> ReadSizer.allocator(ReadSizer.CLIENT_BYTES, budget, null))
                .toList();
    }

    private IoHandler epollHandler(ThreadAwareExecutor loop) {
        return new HalfCloseEpollHandler(
                EpollIoHandler.newFactory().newHandler(loop),
                splicer(loop),
                new DirectReader(splicer(loop)),
                batches(loop));
    }

    public List<EventLoop> loops() {
        return List.copyOf(loops);
    }

    public SocketBudget sockets() {
        return sockets;
    }

    public WriteBufferBudget writeBudget(EventLoop loop) {
        return writeBudget.get(loops.indexOf(loop));
    }

    /** The budget of {@link SocketBuffers}. */
    public WriteBufferBudget kernelBuffers(EventLoop loop) {
        return kernelBuffers.get(loops.indexOf(loop));
    }

    public BodySplicer splicer(Executor loop) {
        return splicers.computeIfAbsent(loop, any -> new BodySplicer());
    }

    public EpollBatchSequence batches(Executor loop) {
        return batches.computeIfAbsent(loop, any -> new EpollBatchSequence());
    }

    /** For a port, whose handler gets each accepted connection as a message and passes it to {@link #register}. */
    public Bootstrap server(EventLoop loop) {
        ChannelFactory<Channel> channels = epoll ? EpollServerSocketChannel::new : NioServerSocketChannel::new;
        Bootstrap port = new Bootstrap().group(loop).channelFactory(channels).disableResolver();
        return epoll
                ? port.option(UnsentLimit.OPTION, SocketBuffers.UNSENT_BYTES).option(KEEP_ALIVE, 1)
                : port;
    }

    /** Gives an accepted connection to the next loop, which runs {@code init} before it reads anything. */
    public ChannelFuture register(Channel accepted, Runnable init) {
        EventLoop loop = group.next();
        accepted.config().setRecvByteBufAllocator(clientReads.get(loops.indexOf(loop)));
        if (!epoll) {
            accepted.config().setOption(ChannelOption.SO_SNDBUF, SocketBuffers.UNSENT_BYTES);
            accepted.config().setOption(ChannelOption.SO_KEEPALIVE, true);
        }
        ChannelPromise registered = new DefaultChannelPromise(accepted, loop);
        return loop.register(registered.addListener(done -> {
            if (done.isSuccess()) {
                runOrClose(init, accepted);
            }
        }));
    }

    private static void runOrClose(Runnable init, Channel accepted) {
        try {
            init.run();
        } catch (RuntimeException thrown) {
            NetworkErrors.logUnlessNetwork(thrown);
            accepted.close();
        }
    }

    public Bootstrap client(EventLoop loop) {
        ChannelFactory<Channel> channels = epoll ? EpollSocketChannel::new : NioSocketChannel::new;
        RecvByteBufAllocator reads = ReadSizer.allocator(ReadSizer.INSTANCE_BYTES, writeBudget(loop), splicer(loop));
        return new Bootstrap()
                .group(loop)
                .channelFactory(channels)
                .option(epoll ? UnsentLimit.OPTION : ChannelOption.SO_SNDBUF, SocketBuffers.UNSENT_BYTES)
                .option(ChannelOption.RECVBUF_ALLOCATOR, reads)
                .disableResolver();
    }

    /** Whether a connect failed for want of a local port. Only the text of epoll's exception says so. */
    public static boolean outOfPorts(Throwable cause) {
        return String.valueOf(cause.getMessage()).contains("assign requested address");
    }

    @Override
    public void close() {
        group.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
