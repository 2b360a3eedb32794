package io.wakeline.peer;

import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.scaler.collect.Peer;
import io.wakeline.scaler.collect.ReportCollector;
import io.wakeline.sync.ScalerOrders;
import io.wakeline.time.Scheduler;
import io.wakeline.time.ThreadScheduler;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** A real collector whose deadline passes only when the test says so, so that a busy machine makes nobody late. */
final class Rounds implements Scheduler, AutoCloseable {
    private final ThreadScheduler thread = new ThreadScheduler("rounds");
    private final AtomicLong now = new AtomicLong();
    private final ReportCollector collector;
    private Runnable deadline = () -> {};

    Rounds(Supplier<List<Peer>> directory) {
        collector = new ReportCollector(directory, now::get, this);
    }

    /** Ends only if every interceptor that it waits for answers or fails. */
    CollectedCounts collect(ScalerOrders orders) {
        return begin(orders).join();
    }

    CollectedCounts collectUntilTheDeadline(ScalerOrders orders) {
        CompletableFuture<CollectedCounts> collected = begin(orders);
        run(() -> {
                    passASecond();
                    deadline.run();
                })
                .toCompletableFuture()
                .join();
        return collected.join();
    }

    void passASecond() {
        now.addAndGet(1_000_000_000);
    }

    private CompletableFuture<CollectedCounts> begin(ScalerOrders orders) {
        CompletableFuture<CollectedCounts> collected = new CompletableFuture<>();
        run(() -> collector.collect(orders, collected::complete))
                .toCompletableFuture()
                .join();
        return collected.orTimeout(30, TimeUnit.SECONDS);
    }

    @Override
    public void execute(Runnable task) {
        thread.execute(task);
    }

    @Override
    public void after(Duration delay, Runnable task) {
        if (delay.isZero()) {
            execute(task);
        } else {
            deadline = task;
        }
    }

    @Override
    public void close() {
        thread.close();
    }
}
