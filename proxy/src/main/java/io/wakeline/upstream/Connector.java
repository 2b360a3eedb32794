package io.wakeline.upstream;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.DuplexChannel;
import io.netty.util.concurrent.Future;
import io.wakeline.net.WriteBufferBudget;
import io.wakeline.net.fastpath.BodySplicer;
import io.wakeline.net.fastpath.EpollBatchSequence;
import io.wakeline.net.fastpath.Transport;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Opens connections to instances from one event loop, and says whose fault it is when that fails. */
public final class Connector {
    /** Why there is no connection. */
    enum Failure {
        REFUSED,
        TIMED_OUT,
        LOCAL
    }

    /** Long enough for a lost SYN to be sent again twice, at 1 s and 3 s. */
    public static final Duration CONNECT_TIMEOUT = Duration.ofMillis(3500);

    /** Keeps a shortage of our own, such as of file descriptors, from turning into a busy loop. */
    private static final int OWN_FAULT_PAUSE_MILLIS = 50;

    final EventLoop loop;
    private final Bootstrap bootstrap;
    final WriteBufferBudget writeBudget;
    final WriteBufferBudget kernelBuffers;
    final BodySplicer splicer;
    final EpollBatchSequence batches;

    public Connector(Transport transport, EventLoop loop) {
        this.loop = loop;
        this.writeBudget = transport.writeBudget(loop);
        this.kernelBuffers = transport.kernelBuffers(loop);
        this.splicer = transport.splicer(loop);
        this.batches = transport.batches(loop);
        this.bootstrap = transport
                .client(loop)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0)
                .option(ChannelOption.SO_KEEPALIVE, true)
                .option(ChannelOption.ALLOW_HALF_CLOSURE, true)
                // An app may answer and close while we still upload. The failed write must not lose that answer.
                .option(ChannelOption.AUTO_CLOSE, false)
                .handler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        transport.sockets().count(channel);
                    }
                });
    }

    /**
     * Calls exactly one of the two on the loop.
     *
     * @return what calls the attempt off, if it is still under way
     */
    Runnable connect(
            InetSocketAddress address, Duration timeout, Consumer<DuplexChannel> connected, Consumer<Failure> failed) {
        ChannelFuture attempt = bootstrap.connect(address);
        // With no socket there is no loop behind the future either, and Netty would call back on another thread.
        if (attempt.isDone() && !attempt.isSuccess()) {
            fail(attempt.cause(), failed);
            return () -> {};
        }
        Runnable cancel = () -> {
            if (!attempt.isDone()) {
                attempt.channel().close();
            }
        };
        // A loop that was held up runs its timers first. It polls before a task with no delay, and so sees a connection
        // that was made in time, which the app would otherwise count as aborted.
        Future<?> timer = loop.schedule(
                () -> loop.schedule(cancel, 0, TimeUnit.NANOSECONDS), timeout.toNanos(), TimeUnit.NANOSECONDS);
        attempt.addListener(done -> {
            timer.cancel(false);
            if (done.isSuccess()) {
                connected.accept((DuplexChannel) attempt.channel());
            } else {
                fail(done.cause(), failed);
            }
        });
        return cancel;
    }

    private void fail(Throwable cause, Consumer<Failure> failed) {
        boolean outOfPorts = Transport.outOfPorts(cause);
        if (cause instanceof ClosedChannelException) {
            loop.execute(() -> failed.accept(Failure.TIMED_OUT));
        } else if (!outOfPorts && (cause instanceof ConnectException || cause instanceof NoRouteToHostException)) {
            loop.execute(() -> failed.accept(Failure.REFUSED));
        } else {
            loop.schedule(() -> failed.accept(Failure.LOCAL), OWN_FAULT_PAUSE_MILLIS, TimeUnit.MILLISECONDS);
        }
    }
}
