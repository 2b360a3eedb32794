package io.wakeline.platform.process;

import io.wakeline.app.BusyAnswer;
import io.wakeline.app.QueueReader;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.broker.BrokerClients;
import io.wakeline.platform.OutputLog;
import io.wakeline.platform.Platform;
import io.wakeline.platform.Platform.Watcher;
import io.wakeline.platform.Platform.Write;
import io.wakeline.platform.instance.LocalBrokerLocator;
import io.wakeline.probe.Prober;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;

/**
 * Runs instances as processes of this machine.
 *
 * <p>Calls take effect in the order they were made, on one thread that also calls the watchers and completes the
 * writes. {@link #apply} and {@link #close} wait for that thread, so a watcher must not call them.
 */
public final class ProcessPlatform implements Platform, AutoCloseable {
    private final ProcessContext context;
    private final RevisionGenerations generations = new RevisionGenerations(this::apply);

    private final LocalBrokerLocator brokers;
    private final QueueReader queues;

    public ProcessPlatform(Prober prober) {
        context = new ProcessContext(prober);
        brokers = new LocalBrokerLocator(context.threads());
        queues = new BrokerClients(brokers);
        context.execute(() -> context.watch(brokers));
        context.threads().execute(() -> prober.warmUp(1));
    }

    /** Where the wanted revisions are set. */
    public RevisionGenerations generations() {
        return generations;
    }

    /**
     * Sets the whole list of wanted revisions, and returns once the watchers have heard of it. A new one has no
     * replicas. One that is missing is retired, and removed when it is at zero and its processes are gone. What
     * an id runs must never change: {@link RevisionGenerations} gives each definition its own.
     */
    void apply(List<Revision> revisions) {
        List<Revision> wanted = List.copyOf(revisions);
        CompletableFuture.runAsync(() -> context.apply(wanted), context).join();
    }

    @Override
    public void watch(Watcher watcher) {
        context.execute(() -> context.watch(watcher));
    }

    @Override
    public CompletionStage<Write> wake(RevisionId id) {
        return write(id, InstanceGroup::wake);
    }

    @Override
    public CompletionStage<Write> resize(RevisionId id, long version, int replicas, Set<String> victims) {
        if (replicas < 0) {
            return CompletableFuture.failedFuture(new IllegalArgumentException(replicas + " replicas for " + id));
        }
        Set<String> named = Set.copyOf(victims);
        return write(id, group -> group.resize(version, replicas, named));
    }

    @Override
    public CompletionStage<Write> pause(RevisionId id, long version) {
        return write(id, group -> group.pause(version));
    }

    @Override
    public CompletionStage<BusyAnswer> checkBusy(RevisionId id, String instance) {
        return CompletableFuture.supplyAsync(
                        () -> context.group(id).flatMap(group -> group.checkBusy(instance)), context)
                .thenCompose(answer ->
                        answer.orElse(CompletableFuture.completedFuture(BusyAnswer.unknown("the instance is gone"))));
    }

    @Override
    public QueueReader queues() {
        return queues;
    }

    @Override
    public CompletionStage<?> retryStart(RevisionId id) {
        return CompletableFuture.runAsync(() -> context.group(id).ifPresent(InstanceGroup::retryStart), context);
    }

    @Override
    public Optional<OutputLog> output() {
        return Optional.of(context.output());
    }

    /** Tells it the port on which requests reach the apps, which polls must not use. */
    public void setTrafficPort(int port) {
        brokers.setTrafficPort(port);
    }

    @Override
    public void unreachable(RevisionId id, String instance) {
        context.execute(() -> context.group(id).ifPresent(group -> group.unreachable(instance)));
    }

    @Override
    public void superseded(RevisionId id) {
        generations.superseded(id);
    }

    @Override
    public void evict(RevisionId id) {
        context.execute(() -> context.group(id).ifPresent(InstanceGroup::scaleToZero));
    }

    /** Stops all instances side by side, each within its stop timeout, and waits for them. Later writes conflict. */
    @Override
    public void close() {
        CompletableFuture.supplyAsync(context::close, context).join().join();
    }

    /** The platform's thread, so that the health check can watch it. */
    public Executor thread() {
        return context;
    }

    /** Sends SIGKILL to every process now, stop commands included, which also ends the wait of {@link #close}. */
    public void kill() {
        context.kill();
    }

    private CompletionStage<Write> write(RevisionId id, Function<InstanceGroup, Write> change) {
        return CompletableFuture.supplyAsync(() -> context.group(id).map(change).orElse(Write.CONFLICT), context);
    }
}
