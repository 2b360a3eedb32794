package io.wakeline.http1;

import io.netty.util.concurrent.AbstractScheduledEventExecutor;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.MockTicker;
import io.netty.util.concurrent.Ticker;
import io.wakeline.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** A clock that moves only when the test says so, for event loops that go on serving real sockets. */
final class FakeClock implements Clock {
    private final MockTicker ticker = Ticker.newMockTicker();
    private final List<Timers> timers = new CopyOnWriteArrayList<>();

    @Override
    public long nanos() {
        return ticker.nanoTime();
    }

    /** The same loop, except that what is scheduled on it waits for this clock. */
    EventExecutor timing(EventExecutor loop) {
        Timers timed = new Timers(loop);
        timers.add(timed);
        return timed;
    }

    /** Lets the loops finish what they have begun, moves on, and returns once all that came due has run. */
    void advance(Duration span) {
        timers.forEach(Timers::runDue);
        ticker.advance(span.toNanos(), TimeUnit.NANOSECONDS);
        timers.forEach(Timers::runDue);
    }

    private final class Timers extends AbstractScheduledEventExecutor {
        private final EventExecutor loop;

        Timers(EventExecutor loop) {
            this.loop = loop;
        }

        void runDue() {
            loop.submit(() -> {
                        for (Runnable due; (due = pollScheduledTask()) != null; ) {
                            due.run();
                        }
                    })
                    .syncUninterruptibly();
        }

        @Override
        public Ticker ticker() {
            return ticker;
        }

        @Override
        public void execute(Runnable task) {
            loop.execute(task);
        }

        @Override
        public boolean inEventLoop(Thread thread) {
            return loop.inEventLoop(thread);
        }

        @Override
        public Future<?> shutdownGracefully(long quietPeriod, long timeout, TimeUnit unit) {
            return loop.shutdownGracefully(quietPeriod, timeout, unit);
        }

        @Override
        @Deprecated
        @SuppressWarnings("InlineMeSuggester")
        public void shutdown() {
            loop.shutdownGracefully();
        }

        @Override
        public boolean isShuttingDown() {
            return loop.isShuttingDown();
        }

        @Override
        public boolean isShutdown() {
            return loop.isShutdown();
        }

        @Override
        public boolean isTerminated() {
            return loop.isTerminated();
        }

        @Override
        public Future<?> terminationFuture() {
            return loop.terminationFuture();
        }

        @Override
        public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
            return loop.awaitTermination(timeout, unit);
        }
    }
}
