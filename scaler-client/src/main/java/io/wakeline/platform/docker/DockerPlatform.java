package io.wakeline.platform.docker;

import io.fabric8.kubernetes.client.Watcher;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.wakeline.app.BrokerId;
import io.wakeline.app.BusyAnswer;
import io.wakeline.app.QueueReader;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.broker.BrokerClients;
import io.wakeline.broker.BrokerCredentials;
import io.wakeline.broker.BrokerLocation;
import io.wakeline.platform.OutputLog;
import io.wakeline.platform.Platform;
import io.wakeline.platform.WatcherList;
import io.wakeline.platform.instance.LocalBrokerLocator;
import io.wakeline.probe.BusyPathCheck;
import io.wakeline.probe.Prober;
import io.wakeline.problem.Problem;
import io.wakeline.problem.RootCause;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.BrokerAddress;
import io.wakeline.time.Clock;
import io.wakeline.time.DaemonThreads;
import io.wakeline.time.VertxDefaults;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Starts, stops and pauses the labelled containers of a Docker engine. One event loop owns all state, makes every call
 * to the engine and to the watchers, and completes the writes.
 */
public final class DockerPlatform implements Platform {
    private static final long GIVE_BACK_SECONDS = 5;

    private final Vertx vertx = Vertx.vertx(VertxDefaults.options().setUseDaemonThread(true));
    private final Context loop = vertx.getOrCreateContext();
    private final WatcherList watchers = new WatcherList();
    private final ContainerCatalog catalog;
    private final DockerContext context;
    private final LocalBrokerLocator localBrokers;
    private final QueueReader queues;
    private boolean closed;

    /** {@code defaults} fill in what labels leave out. */
    public DockerPlatform(EngineAddress address, Settings defaults, Prober prober) {
        EngineClient engine = new EngineClient(vertx, address);
        catalog = new ContainerCatalog(this::context, defaults, watchers);
        context = new DockerContext(
                vertx,
                engine,
                new EngineWatcher(vertx, engine, catalog),
                new ContainerExec(vertx, engine),
                prober,
                new OutputLog(Clock.SYSTEM));
        Executor blocking = Executors.newCachedThreadPool(new DaemonThreads("wakeline-docker"));
        localBrokers = new LocalBrokerLocator(blocking);
        watchers.add(localBrokers);
        queues = new BrokerClients(this::locate);
        blocking.execute(() -> prober.warmUp(1));
    }

    private DockerContext context() {
        return context;
    }

    /**
     * Lists the containers, and follows them from then on. It blocks until the watchers have heard of all, and returns the
     * engine's name.
     *
     * @param onDeclared hears of all revisions whenever settings have changed, and must not block
     */
    public String start(Consumer<List<Revision>> onDeclared) throws IOException {
        try {
            return onLoop(() -> {
                        catalog.onDeclared(onDeclared);
                        return context.watcher().start();
                    })
                    .join();
        } catch (CompletionException e) {
            throw new IOException(
                    "cannot use the engine at " + context.engine().address() + ": " + RootCause.message(e)
                            + ". Check that it runs and that this user may use its socket, or set DOCKER_HOST.",
                    e);
        }
    }

    /** The platform's thread, so that the health check can watch it. */
    public Executor thread() {
        return task -> loop.runOnContext(now -> task.run());
    }

    /** Tells it the port on which requests reach the apps, which polls must not use. */
    public void setTrafficPort(int port) {
        localBrokers.setTrafficPort(port);
    }

    public List<Problem> problems() {
        return Stream.concat(context.watcher().problems().stream(), catalog.problems().stream())
                .toList();
    }

    /** Stops no container, and resumes those that it has paused, since nobody else would. It blocks, and later writes conflict. */
    public void close() {
        onLoop(() -> {
                    closed = true;
                    return Future.join(catalog.groups().stream()
                                    .flatMap(ContainerGroup::runners)
                                    .map(ContainerRunner::giveBack)
                                    .toList())
                            .timeout(GIVE_BACK_SECONDS, TimeUnit.SECONDS)
                            .otherwiseEmpty();
                })
                .join();
    }

    @Override
    public void watch(Watcher watcher) {
        thread().execute(() -> {
            watchers.add(watcher);
            catalog.groups().forEach(group -> watcher.changed(group.workload()));
        });
    }

    @Override
    public CompletionStage<Write> wake(RevisionId id) {
        return onLoop(
                () -> Future.succeededFuture(group(id).map(ContainerGroup::wake).orElse(Write.CONFLICT)));
    }

    @Override
    public CompletionStage<Write> resize(RevisionId id, long version, int replicas, Set<String> victims) {
        Set<String> named = Set.copyOf(victims);
        return write(id, replicas, group -> group.resize(version, replicas, named));
    }

    @Override
    public CompletionStage<Write> pause(RevisionId id, long version) {
        return write(id, 0, group -> group.pause(version));
    }

    /** An instance that is taken out for a call which the engine never acts on would serve nobody, so it must answer first. */
    private CompletionStage<Write> write(RevisionId id, int replicas, Function<ContainerGroup, Write> change) {
        return onLoop(() -> {
            boolean lowers = replicas == 0
                    || group(id).filter(group -> replicas < group.replicas()).isPresent();
            return (lowers ? context.watcher().confirm() : Future.succeededFuture(true))
                    .map(answers -> group(id)
                            .map(answers ? change : ContainerGroup::refuse)
                            .orElse(Write.CONFLICT));
        });
    }

    @Override
    public void evict(RevisionId id) {
        thread().execute(() -> context.watcher()
                .confirm()
                .onSuccess(answers -> group(id).filter(group -> answers).ifPresent(ContainerGroup::evict)));
    }

    @Override
    public void unreachable(RevisionId id, String instance) {
        thread().execute(() -> group(id).ifPresent(group -> {
            group.runnerOf(instance).ifPresent(runner -> runner.checkAgain("it refuses connections"));
            group.changed();
        }));
    }

    @Override
    public CompletionStage<?> retryStart(RevisionId id) {
        return CompletableFuture.runAsync(() -> group(id).ifPresent(ContainerGroup::retryStart), thread());
    }

    @Override
    public CompletionStage<BusyAnswer> checkBusy(RevisionId id, String instance) {
        return onLoop(() -> group(id)
                .flatMap(group -> group.runnerOf(instance).map(runner -> checkBusy(group.revision(), runner)))
                .orElse(Future.succeededFuture(BusyAnswer.unknown("the instance is gone"))));
    }

    private Future<BusyAnswer> checkBusy(Revision revision, ContainerRunner runner) {
        Settings settings = revision.settings();

        InetSocketAddress address = runner.instance().orElseThrow().address();
        Future<BusyAnswer> byPath = address.isUnresolved()
                ? Future.succeededFuture(BusyAnswer.IDLE)
                : Future.fromCompletionStage(BusyPathCheck.ask(context.prober(), address, revision), loop);
        return settings.get(Keys.BUSY_COMMAND)
                .map(command -> context.exec()
                        .run(runner.container().id(), command, settings.get(Keys.CONTAINER_PORT), BusyAnswer.TIME_LIMIT)
                        .compose(result ->
                                byPath.map(BusyAnswer.ofCommand(result.exitCode(), result.description())::and)))
                .orElse(byPath);
    }

    @Override
    public QueueReader queues() {
        return queues;
    }

    /** A broker that is named as its project's other containers name it is read at its container, and not woken. */
    private CompletionStage<BrokerLocation> locate(BrokerId id) {
        BrokerAddress broker = id.address();
        return onLoop(() -> {
            List<ContainerGroup> named = catalog.groups().stream()
                    .filter(group -> group.revision().id().app().namespace().equals(id.namespace())
                            && group.revision().id().name().equalsIgnoreCase(broker.host()))
                    .toList();
            if (named.isEmpty()) {
                return Future.fromCompletionStage(localBrokers.locate(id), loop);
            }
            ContainerGroup group = named.get(0);
            return Future.succeededFuture(BrokerLocation.ofApp(
                    List.of(group.workload()),
                    instance -> group.runnerOf(instance.id())
                            .flatMap(runner -> runner.container()
                                    .networks()
                                    .addressOf(broker.port(), ContainerNetworks.Vantage.current())),
                    BrokerCredentials.of(broker, false)));
        });
    }

    @Override
    public Optional<OutputLog> output() {
        return Optional.of(context.output());
    }

    private Optional<ContainerGroup> group(RevisionId id) {
        return closed ? Optional.empty() : catalog.group(id);
    }

    private <T> CompletableFuture<T> onLoop(Supplier<Future<T>> task) {
        return CompletableFuture.supplyAsync(task, thread()).thenCompose(Future::toCompletionStage);
    }
}
