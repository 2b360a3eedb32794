package io.wakeline.upstream;

import io.netty.channel.socket.DuplexChannel;
import io.wakeline.exchange.side.ConnectListener;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Opens one event loop's new connections to one instance, a few at a time.
 *
 * <p>A server whose listen queue is full drops SYNs. Left to the kernel, a burst's SYNs would all be sent again at the
 * same instant, seconds apart, and most would end half open: 2,000 requests to Python's server, whose queue holds 5,
 * then take minutes. So an attempt that is not answered promptly is given up and made afresh.
 */
final class ConnectThrottle<L extends ConnectListener> {
    private static final int MAX_CONCURRENT = 2;
    private static final long MIN_TIMEOUT = TimeUnit.MILLISECONDS.toNanos(5);
    private static final long MAX_TIMEOUT = TimeUnit.MILLISECONDS.toNanos(900);

    /** With no connection for this long, the instance counts as unreachable. */
    private static final long TOTAL_TIMEOUT = TimeUnit.MILLISECONDS.toNanos(3500);

    private final Connector connector;
    private final InetSocketAddress address;
    private final BiConsumer<DuplexChannel, @Nullable L> opened;

    /** Who waits, in order, and whether each must have a connection that was never used. */
    private final Map<L, Boolean> waiting = new LinkedHashMap<>();

    private long firstTimeout = MIN_TIMEOUT;
    private int underWay;

    /** {@code opened} takes over each connection, with the attempt that it is for if one still waits. */
    ConnectThrottle(Connector connector, InetSocketAddress address, BiConsumer<DuplexChannel, @Nullable L> opened) {
        this.connector = connector;
        this.address = address;
        this.opened = opened;
    }

    void add(L listener, boolean fresh) {
        waiting.put(listener, fresh);
        listener.connecting(() -> waiting.remove(listener));
        fill();
    }

    /** Removes and returns the first who waits, unless the connection on offer is {@code used} and will not do. */
    @Nullable
    L take(boolean used) {
        if (waiting.isEmpty()) {
            return null;
        }
        Map.Entry<L, Boolean> first = waiting.entrySet().iterator().next();
        L listener = first.getKey();
        return (used && first.getValue()) || waiting.remove(listener) == null ? null : listener;
    }

    boolean idle() {
        return underWay == 0;
    }

    private void fill() {
        while (underWay < Math.min(MAX_CONCURRENT, waiting.size())) {
            underWay++;
            attempt(firstTimeout, 0);
        }
    }

    private void attempt(long timeout, long spent) {
        long began = System.nanoTime();
        Consumer<DuplexChannel> connected = channel -> {
            underWay--;
            firstTimeout = Math.max(MIN_TIMEOUT, Math.min(3 * (System.nanoTime() - began), MAX_TIMEOUT / 8));
            opened.accept(channel, take(false));
            // Not from here: on loopback a connection can open within the call that asks for it.
            connector.loop.execute(this::fill);
        };
        Consumer<Connector.Failure> failed = failure -> {
            if (failure == Connector.Failure.TIMED_OUT && !waiting.isEmpty() && spent + timeout < TOTAL_TIMEOUT) {
                attempt(Math.min(2 * timeout, MAX_TIMEOUT), spent + timeout);
                return;
            }
            underWay--;
            List<L> all = List.copyOf(waiting.keySet());
            waiting.clear();
            all.forEach(listener -> listener.notConnected(failure != Connector.Failure.LOCAL));
        };
        connector.connect(address, Duration.ofNanos(timeout), connected, failed);
    }
}
