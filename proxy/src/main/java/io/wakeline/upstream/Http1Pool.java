package io.wakeline.upstream;

import io.netty.channel.socket.DuplexChannel;
import io.netty.util.concurrent.Future;
import io.wakeline.exchange.side.ConnectionReuse;
import io.wakeline.exchange.side.UpstreamSide;
import io.wakeline.hold.TrackedInstance;
import io.wakeline.hold.TrackedInstance.UnexpectedData;
import io.wakeline.net.fastpath.TlsCloseHandler;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One event loop's HTTP/1.1 connections to one instance. The most recently used goes first, so spare ones expire. */
final class Http1Pool implements ConnectionPool {

    private static final long SPARE_MILLIS = 5;
    private static final long CLOSE_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    final Connector connector;
    final TrackedInstance instance;
    final @Nullable TlsTarget tls;
    private final ConnectThrottle<UpstreamSide.Listener> throttle;
    final ConnectionStarvationGuard limiter;
    private final ArrayDeque<Http1UpstreamConnection> idle = new ArrayDeque<>();
    final PinnedIdleTimeout pins;
    private int blockedSweeps;
    private int connections;
    private int sweeps;

    Http1Pool(
            Connector connector, TrackedInstance instance, @Nullable TlsTarget tls, ConnectionStarvationGuard limiter) {
        this.instance = instance;
        this.tls = tls;
        this.pins = new PinnedIdleTimeout(instance);
        this.connector = connector;
        this.throttle = new ConnectThrottle<>(connector, instance.address(), this::connected);
        this.limiter = limiter;
        limiter.add(this);
    }

    /** What a request asks for, unless the instance has shown that its connections cannot be shared. */
    ConnectionReuse reuseFor(UpstreamSide.Listener listener) {
        ConnectionReuse asked = listener.reuse();
        return asked.shared() && instance.unexpectedData() != UnexpectedData.NONE ? ConnectionReuse.NONE : asked;
    }

    @Override
    public void dial(UpstreamSide.Listener listener) {
        boolean fresh = reuseFor(listener) != ConnectionReuse.POOLED;
        while (!fresh && !idle.isEmpty()) {
            Http1UpstreamConnection pooled = idle.pop();
            if (pooled.open()) {
                assignUsed(pooled, listener);
                return;
            }
        }
        throttle.add(listener, fresh);
    }

    /**
     * Some servers close after each answer without saying so, as busybox does after CGI. Until the instance has shown
     * otherwise, a request that could not be sent again gives such a close the time to arrive.
     */
    private void assignUsed(Http1UpstreamConnection used, UpstreamSide.Listener listener) {
        long wait = limiter.keepsAlive() || !used.everUsed || listener.request().repeatable()
                ? 0
                : used.idleSinceNanos + CLOSE_WAIT_NANOS - System.nanoTime();
        if (wait <= 0) {
            used.assign(listener);
            return;
        }
        Future<?> stayedOpen = connector.loop.schedule(() -> stayedOpen(used, listener), wait, TimeUnit.NANOSECONDS);
        used.whenClosed(() -> {
            if (stayedOpen.cancel(false) && listener.waiting()) {
                throttle.add(listener, true);
            }
        });
    }

    private void stayedOpen(Http1UpstreamConnection used, UpstreamSide.Listener listener) {
        if (listener.waiting()) {
            used.assign(listener);
            listener.flush();
        } else {
            release(used);
        }
    }

    private void connected(DuplexChannel channel, UpstreamSide.@Nullable Listener listener) {
        connections++;
        limiter.opened(connector.loop); // Already, because a kept-alive connection can shut out a handshake too.
        if (tls == null) {
            established(channel, null, listener);
        } else {
            secure(channel, tls, listener);
        }
    }

    private void secure(DuplexChannel channel, TlsTarget target, UpstreamSide.@Nullable Listener listener) {
        TlsHandshake handshake = new TlsHandshake(channel, instance, target, new TlsHandshake.Result() {
            @Override
            public void secured(TlsCloseHandler handler) {
                established(channel, handler, listener == null ? throttle.take(false) : listener);
            }

            @Override
            public void failed(Consumer<UpstreamSide.Listener> report) {
                connections--;
                limiter.closed(false);
                if (listener != null && listener.waiting()) {
                    report.accept(listener);
                }
            }
        });
        if (listener != null) {
            listener.connecting(handshake::cancel);
        }
        handshake.start(false);
    }

    private void established(
            DuplexChannel channel, @Nullable TlsCloseHandler handler, UpstreamSide.@Nullable Listener listener) {
        Http1UpstreamConnection upstream = new Http1UpstreamConnection(this, channel, handler);
        channel.pipeline().addLast(upstream);
        if (listener == null) {
            keepSpare(upstream);
        } else {
            upstream.assign(listener);
            listener.flush();
        }
    }

    /**
     * Its request has taken another connection meanwhile. Closed at once, it would leave a busy pool one short for
     * ever. Kept for long, it would hold up an app that serves one connection at a time.
     */
    private void keepSpare(Http1UpstreamConnection spare) {
        spare.idleSince = sweeps;
        idle.push(spare);
        Runnable closeIfUnused = () -> {
            if (!spare.everUsed && idle.remove(spare)) {
                spare.close();
            }
        };
        connector.loop.schedule(closeIfUnused, SPARE_MILLIS, TimeUnit.MILLISECONDS);
    }

    void release(Http1UpstreamConnection upstream) {
        if (instance.unexpectedData() != UnexpectedData.NONE || limiter.claimClose()) {
            upstream.close();
            return;
        }
        if (!limiter.keepsAlive()) {
            upstream.idleSinceNanos = System.nanoTime();
        }
        UpstreamSide.Listener next = throttle.take(true);
        if (next == null) {
            upstream.idleSince = sweeps;
            idle.push(upstream);
        } else {
            assignUsed(upstream, next);
            next.flush();
        }
    }

    void closed(Http1UpstreamConnection upstream) {
        connections--;
        idle.removeLastOccurrence(upstream);
        pins.remove(upstream);
    }

    /** Closes an idle connection if the limiter still wants one closed. Any thread may call. */
    void closeIdleIfAsked() {
        connector.loop.execute(() -> {
            if (!idle.isEmpty() && limiter.claimClose()) {
                idle.removeLast().close();
            }
        });
    }

    @Override
    public int keepIdle(int max) {
        int pinned = pins.keep(max);
        while (pinned + idle.size() > max) {
            idle.removeLast().close();
        }
        return pinned + idle.size();
    }

    @Override
    public boolean sweep() {
        sweeps++;
        while (!idle.isEmpty() && sweeps - idle.getLast().idleSince >= IDLE_SWEEPS) {
            idle.removeLast().close();
        }
        pins.sweep();
        // A pinned connection is closed for a blocked one too, but not whenever a response is a little slow.
        blockedSweeps = limiter.wantsClose() ? blockedSweeps + 1 : 0;
        if (blockedSweeps >= IDLE_SWEEPS && pins.size() > 0 && limiter.claimClose()) {
            pins.closeOldest();
        }
        boolean empty = connections == 0 && throttle.idle();
        if (empty) {
            limiter.remove(this);
        }
        return empty;
    }
}
