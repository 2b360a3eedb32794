package io.wakeline.listen;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.Future;
import io.wakeline.listen.client.ListenerContext;
import io.wakeline.net.SocketBudget;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accepts the connections of every port, no faster than there is room for them. Belongs to the ports' event loop.
 *
 * <p>When sockets are scarce, a new connection waits here, unread, while each loop in turn closes idle connections for
 * it. Once a few wait, accepting pauses and the kernel's queue keeps the rest, so a flood never reaches the limit on
 * open files. A connection is refused only if no room can be made.
 */
@ChannelHandler.Sharable
final class ConnectionAcceptor extends ChannelInboundHandlerAdapter {
    /** Where the connections of one port go. */
    interface PortHandler {
        /** Hands the connection to a loop, and completes once it has been let in or answered there. */
        Future<?> handOff(SocketChannel channel, boolean admitted);
    }

    private record PendingConnection(SocketChannel channel, PortHandler handler, long arrived) {}

    private static final Logger LOG = LoggerFactory.getLogger(ConnectionAcceptor.class);

    /** Well over the grace period of connections that came just before, which can be closed if they stay silent. */
    private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** After one connection has waited in vain, the next ones are refused without that wait. */
    private static final long FULL_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long RETRY_MILLIS = 10;

    private final EventLoop loop;
    private final SocketBudget sockets;
    private final List<ListenerContext> loops;
    private final Map<Channel, PortHandler> ports = new HashMap<>();
    private final ArrayDeque<PendingConnection> waiting = new ArrayDeque<>();
    private int refusing;
    private int rounds;
    private long fullUntil = System.nanoTime();
    private boolean makingRoom;
    private boolean failed;

    ConnectionAcceptor(EventLoop loop, SocketBudget sockets, List<ListenerContext> loops) {
        this.loop = loop;
        this.sockets = sockets;
        this.loops = loops;
        // Idle clients also give way to the connections that requests open to instances.
        sockets.whenScarce(() -> loop.execute(this::makeRoom));
    }

    /** Starts accepting. Any thread may call. */
    void open(Channel port, PortHandler handler) {
        loop.execute(() -> {
            ports.put(port, handler);
            port.closeFuture().addListener(closed -> ports.remove(port));
            updateAccepting();
        });
    }

    /** Admits all that wait, once the ports are closed. Any thread may call. */
    Future<?> admitAll() {
        return loop.submit(() -> {
            while (!waiting.isEmpty()) {
                admitFirst();
            }
        });
    }

    @Override
    public void channelRead(ChannelHandlerContext port, Object accepted) {
        SocketChannel channel = sockets.count((SocketChannel) accepted);
        PortHandler handler = Objects.requireNonNull(ports.get(port.channel()));
        failed = false;
        if (waiting.isEmpty() && sockets.excess() <= 0) {
            handler.handOff(channel, true);
        } else {
            waiting.add(new PendingConnection(channel, handler, System.nanoTime()));
            updateAccepting();
            makeRoom();
        }
    }

    /** Something else has used up the files. Trying again at once would be a busy loop. */
    @Override
    public void exceptionCaught(ChannelHandlerContext port, Throwable cause) {
        if (!failed) {
            failed = true;
            LOG.warn("Cannot accept connections for now: {}", cause.toString());
        }
        port.channel().config().setAutoRead(false);
        loop.schedule(this::updateAccepting, RETRY_MILLIS, TimeUnit.MILLISECONDS);
    }

    private void updateAccepting() {
        boolean room = waiting.size() + refusing < sockets.forPendingAccepts();
        ports.keySet().forEach(port -> port.config().setAutoRead(room));
    }

    private void makeRoom() {
        if (!makingRoom && (!waiting.isEmpty() || sockets.excess() > 0)) {
            makingRoom = true;
            rounds = (rounds + 1) % loops.size();
            shedOnNextLoop(0, rounds, sockets.excess(), System.nanoTime());
        }
    }

    /** Runs on one loop after another, and so touches nothing that changes. */
    private void shedOnNextLoop(int visited, int first, int wanted, long began) {
        if (wanted <= 0 || visited == loops.size()) {
            loop.execute(() -> admitOrRefuse(began, wanted <= 0));
            return;
        }
        ListenerContext listener = loops.get((first + visited) % loops.size());
        listener.loopContext().loop().execute(() -> {
            long now = listener.loopContext().clock().nanos();
            int shed = listener.connections().shed(wanted, now);
            shedOnNextLoop(visited + 1, first, wanted - shed, began);
        });
    }

    /** The wait is measured up to the start of the round, so that a busy loop's delay refuses nobody. */
    private void admitOrRefuse(long began, boolean roomMade) {
        while (!waiting.isEmpty() && sockets.excess() < waiting.size()) {
            admitFirst();
        }
        while (!roomMade && !waiting.isEmpty() && began - waiting.element().arrived() >= maxWait(began)) {
            PendingConnection refused = waiting.remove();
            fullUntil = fullUntil - began > 0 ? fullUntil : began + FULL_NANOS;
            refusing++;
            Future<?> answered = refused.handler().handOff(refused.channel(), false);
            answered.addListener(done -> loop.execute(() -> {
                refusing--;
                updateAccepting();
            }));
        }
        updateAccepting();
        if (roomMade || fullUntil - began > 0) {
            makingRoom = false;
            if (!waiting.isEmpty()) {
                makeRoom();
            }
        } else {
            loop.schedule(this::retry, RETRY_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private long maxWait(long now) {
        return fullUntil - now > 0 ? 0 : MAX_WAIT_NANOS;
    }

    private void retry() {
        makingRoom = false;
        makeRoom();
    }

    private void admitFirst() {
        PendingConnection first = waiting.remove();
        first.handler().handOff(first.channel(), true);
    }
}
