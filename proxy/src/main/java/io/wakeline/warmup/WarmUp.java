package io.wakeline.warmup;

import io.wakeline.time.DaemonThreads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs rounds of made-up requests until the compiler has little left to do, real load arrives, or the time is up. */
public final class WarmUp {
    private static final Logger LOG = LoggerFactory.getLogger(WarmUp.class);

    /** HotSpot optimises a method after 15,000 calls at most, or later if its queue is long. */
    private static final int LEAST_REQUESTS = 30_000;

    private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long QUIET_COMPILER_MILLIS = 50;

    /** Leaves the core to the compiler, which drops a method from its queue if that is not called for 50 ms. */
    private static final long PAUSE_MILLIS = 20;

    private WarmUp() {}

    /** Gives how many requests were answered. It never fails, since a Wakeline that is not warm still works. */
    public static CompletableFuture<Integer> inBackground(Duration limit, BooleanSupplier busy) {
        if (limit.isZero()) {
            return CompletableFuture.completedFuture(0);
        }
        return CompletableFuture.supplyAsync(
                        () -> run(limit, busy),
                        task -> new DaemonThreads("wakeline-warm-up")
                                .newThread(task)
                                .start())
                .exceptionally(failure -> {
                    LOG.warn(
                            "The warm-up failed, so the first seconds of load will be slow: {}",
                            String.valueOf(failure.getCause()));
                    return 0;
                });
    }

    private static int run(Duration limit, BooleanSupplier busy) {
        long deadline = System.nanoTime() + limit.toNanos();
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        if (compiler == null) {
            return 0;
        }
        try (WarmUpTraffic traffic = new WarmUpTraffic()) {
            InetSocketAddress app = traffic.listen();
            boolean quiet = false;
            while (!(quiet && traffic.answered() >= LEAST_REQUESTS)
                    && deadline - System.nanoTime() > 0
                    && !busy.getAsBoolean()) {
                long compiled = compiler.getTotalCompilationTime();
                rounds(traffic, app, Math.min(QUIET_NANOS, deadline - System.nanoTime()), deadline);
                quiet = compiler.getTotalCompilationTime() - compiled < QUIET_COMPILER_MILLIS;
            }
            return traffic.answered();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Through a new proxy, so that the compiler also sees what only the first requests of a thread or an app do. */
    private static void rounds(WarmUpTraffic traffic, InetSocketAddress app, long nanos, long deadline)
            throws IOException {
        try (WarmUpProxy proxy = new WarmUpProxy(app)) {
            InetSocketAddress address = proxy.listen();
            for (long end = System.nanoTime() + nanos; end - System.nanoTime() > 0; ) {
                traffic.round(address, deadline);
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PAUSE_MILLIS));
            }
        }
    }
}
