package io.wakeline.upstream;

import io.netty.channel.EventLoop;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * All of Wakeline's connections to one instance, watched so that kept-alive ones do not shut a new one out.
 *
 * <p>An app with one thread, or a fixed number, serves a connection until it closes. So while a new connection has no
 * answer, and as many others are open as the app has ever been seen to serve side by side, one of those is closed as
 * soon as it is idle. An app that is merely slow loses a few pooled connections until it has shown its concurrency.
 *
 * <p>Thread-safe. Warm requests only read the flags.
 */
final class ConnectionStarvationGuard {
    private static final long FIRST_CHECK_MILLIS = 10;
    private static final long QUICKEST_CHECK_MILLIS = 2;
    private static final long SLOWEST_CHECK_MILLIS = 50;

    private final List<Http1Pool> pools = new CopyOnWriteArrayList<>();
    private final AtomicBoolean closeWanted = new AtomicBoolean();
    private volatile boolean keepsAlive;
    private int unanswered;
    private int served;
    private int maxServed;
    private boolean progress;
    private boolean checking;

    void add(Http1Pool pool) {
        pools.add(pool);
    }

    void remove(Http1Pool pool) {
        pools.remove(pool);
    }

    synchronized void opened(EventLoop loop) {
        unanswered++;
        if (!checking) {
            checking = true;
            checkAfter(loop, FIRST_CHECK_MILLIS);
        }
    }

    synchronized void answered() {
        unanswered--;
        maxServed = Math.max(maxServed, ++served);
        progress = true;
        closeWanted.set(false);
    }

    synchronized void closed(boolean everAnswered) {
        if (everAnswered) {
            served--;
        } else {
            unanswered--;
        }
    }

    /** Whether the last request on a used connection got an answer. */
    boolean keepsAlive() {
        return keepsAlive;
    }

    void keepsAlive(boolean shown) {
        if (keepsAlive != shown) {
            keepsAlive = shown;
        }
    }

    boolean wantsClose() {
        return closeWanted.get();
    }

    boolean claimClose() {
        return closeWanted.get() && closeWanted.compareAndSet(true, false);
    }

    private void checkAfter(EventLoop loop, long millis) {
        loop.schedule(() -> check(loop, millis), millis, TimeUnit.MILLISECONDS);
    }

    private synchronized void check(EventLoop loop, long waited) {
        checking = unanswered > 0;
        if (!progress && waited == SLOWEST_CHECK_MILLIS) {
            maxServed = served; // A close by the app that we saw late can have made this too high.
        }
        closeWanted.set(checking && served > 0 && served >= maxServed);
        if (closeWanted.get()) {
            pools.forEach(Http1Pool::closeIdleIfAsked);
        }
        if (checking) {
            checkAfter(loop, progress ? QUICKEST_CHECK_MILLIS : Math.min(2 * waited, SLOWEST_CHECK_MILLIS));
        }
        progress = false;
    }
}
