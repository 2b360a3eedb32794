package io.wakeline.keda;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.SocketAddress;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.Platform;
import io.wakeline.scaler.status.Overview;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The port that KEDA calls, on one interceptor.
 *
 * <p>Counts come from the scaler. A wake does not: KEDA's stream may end at any interceptor, so the one that holds a
 * request sends all of them a wake notice, and repeats it each second for as long as it holds one at zero replicas. That
 * needs no leader. All state belongs to one Vert.x context, and any thread may call.
 */
public final class ExternalScalerServer implements Platform.Watcher {
    private static final Duration REPEAT_NOTICE_AFTER = Duration.ofSeconds(1);

    private final Vertx vertx;
    private final Scheduler scheduler;
    private final OverviewCache overviews;
    private final IsActiveStreams streams;
    private final MetricSpecHandler specs;
    private final Predicate<RevisionId> holds;
    private final Consumer<RevisionId> notifyOthers;
    private final Set<RevisionId> notifying = new HashSet<>();
    private @Nullable HttpServer server;
    private @Nullable Future<Void> closed;

    /**
     * Makes the service.
     *
     * @param overview the whole installation's, by a round that starts after the call; it always completes
     * @param holds whether requests wait here
     * @param notifyOthers has {@link #requestHeldElsewhere} called on every other interceptor, without waiting
     */
    public ExternalScalerServer(
            Vertx vertx,
            Supplier<CompletionStage<Overview>> overview,
            Predicate<RevisionId> holds,
            Consumer<RevisionId> notifyOthers,
            Clock clock) {
        this.vertx = vertx;
        this.holds = holds;
        this.notifyOthers = notifyOthers;
        scheduler = new ContextScheduler(vertx.getOrCreateContext());
        overviews = new OverviewCache(overview, clock, scheduler);
        streams = new IsActiveStreams(overviews, clock, scheduler);
        specs = new MetricSpecHandler(overviews, clock, scheduler);
    }

    public InetSocketAddress bind(InetSocketAddress address) {
        CompletionStage<HttpServer> bound =
                scheduler.call(() -> listen(address)).thenCompose(Future::toCompletionStage);
        int port = bound.toCompletableFuture().join().actualPort();
        return new InetSocketAddress(address.getAddress(), port);
    }

    private Future<HttpServer> listen(InetSocketAddress address) {
        HttpServerOptions options = new HttpServerOptions().setTcpKeepAlive(true);
        // KEDA puts the streams of all its ScaledObjects on one connection. At the default of 100, polls would block.
        options.getInitialSettings().setMaxConcurrentStreams(2L * IsActiveStreams.MAX_STREAMS);
        // And it cancels them all when it stops, which must not look like a flood.
        options.setHttp2RstFloodMaxRstFramePerWindow(2 * IsActiveStreams.MAX_STREAMS);
        server = vertx.createHttpServer(options)
                .requestHandler(new ExternalScalerService(overviews, streams, specs).serve(vertx))
                .connectionHandler(connection -> connection.exceptionHandler(callersFault -> {}))
                .exceptionHandler(callersFault -> {});
        return server.listen(SocketAddress.inetSocketAddress(address));
    }

    @Override
    public void changed(Workload workload) {
        scheduler.execute(() -> {
            overviews.changed(workload);
            // Requests may be waiting from before KEDA became the autoscaler.
            if (workload.replicas() == 0 && holds.test(workload.id())) {
                requestHeld(workload.id());
            }
        });
    }

    @Override
    public void removed(RevisionId id) {
        scheduler.execute(() -> overviews.removed(id));
    }

    /** A request waits here, and no instance is in rotation. */
    public void requestHeld(RevisionId id) {
        scheduler.execute(() -> {
            if (overviews.find(ScaledObjectTarget.of(id)).isPresent() && notifying.add(id)) {
                notifyWhileHeld(id);
            }
        });
    }

    /** A request waits at another interceptor. */
    public void requestHeldElsewhere(RevisionId id) {
        scheduler.execute(() -> recordNotice(id));
    }

    /** Sends KEDA to another interceptor. Calling it again changes nothing. */
    public CompletionStage<Void> close() {
        return scheduler
                .call(() -> {
                    if (closed == null) {
                        closed = server == null ? Future.succeededFuture() : server.shutdown(1, TimeUnit.SECONDS);
                        streams.close();
                        specs.close();
                    }
                    return closed;
                })
                .thenCompose(Future::toCompletionStage);
    }

    CompletionStage<Integer> openStreams() {
        return scheduler.call(streams::count);
    }

    CompletionStage<Integer> waitingSpecs() {
        return scheduler.call(specs::waiting);
    }

    private void notifyWhileHeld(RevisionId id) {
        scheduler.after(REPEAT_NOTICE_AFTER, () -> {
            Optional<Workload> workload = overviews.find(ScaledObjectTarget.of(id));
            if (holds.test(id) && workload.filter(one -> one.replicas() == 0).isPresent()) {
                notifyWhileHeld(id);
            } else {
                notifying.remove(id);
            }
        });
        recordNotice(id);
        notifyOthers.accept(id);
    }

    private void recordNotice(RevisionId id) {
        overviews.find(ScaledObjectTarget.of(id)).ifPresent(workload -> {
            overviews.wakeNoticed(ScaledObjectTarget.of(id));
            streams.wakeNoticed(workload);
        });
    }

    private record ContextScheduler(Context context) implements Scheduler {
        @Override
        public void execute(Runnable task) {
            context.runOnContext(now -> task.run());
        }

        @Override
        public void after(Duration delay, Runnable task) {
            context.owner().setTimer(Math.max(1, delay.toMillis()), timer -> execute(task));
        }
    }
}
