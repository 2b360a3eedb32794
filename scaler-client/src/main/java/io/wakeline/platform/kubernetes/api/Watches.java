package io.wakeline.platform.kubernetes.api;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All of a process's watches. Declare them, then {@link #start}. */
public final class Watches implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Watches.class);
    private static final String EVERY_NAMESPACE = "";

    private final ApiClient api;
    private final Clock clock;
    private final Scheduler scheduler;
    private final String ownNamespace;
    private final List<SlimInformer<?>> informers = new CopyOnWriteArrayList<>();
    private final Map<String, List<SlimInformer<?>>> ofNamespace = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> firstSync = new CompletableFuture<>();
    private List<String> logged = List.of();

    Watches(ApiClient api, InstallationId installation, Clock clock, Scheduler scheduler) {
        this.clock = clock;
        this.ownNamespace = installation.namespace();
        this.api = api;
        this.scheduler = scheduler;
    }

    /**
     * Declares a watch, and returns where to offer objects that were read directly.
     *
     * @param namespaces empty for all
     */
    public <T extends HasMetadata> Consumer<T> add(
            Supplier<T> blank, List<String> namespaces, Map<String, String> labels, SlimInformer.Sink<T> sink) {
        @SuppressWarnings("unchecked") // Each model class is its own type argument.
        Class<T> type = (Class<T>) blank.get().getClass();
        var kind = api.client().resources(type);
        Map<String, SlimInformer<T>> byNamespace = new HashMap<>();
        for (String namespace : namespaces.isEmpty() ? List.of(EVERY_NAMESPACE) : namespaces) {
            var scope = namespace.isEmpty() ? kind.inAnyNamespace() : kind.inNamespace(namespace);
            String what = type.getSimpleName() + "s" + (namespace.isEmpty() ? "" : " in " + namespace);
            SlimInformer<T> informer = new SlimInformer<>(what, scope.withLabels(labels), blank, sink, clock);
            byNamespace.put(namespace, informer);
            informers.add(informer);
            ofNamespace
                    .computeIfAbsent(namespace, first -> new CopyOnWriteArrayList<>())
                    .add(informer);
        }
        return object -> {
            String namespace = namespaces.isEmpty()
                    ? EVERY_NAMESPACE
                    : object.getMetadata().getNamespace();
            Optional.ofNullable(byNamespace.get(namespace)).ifPresent(informer -> informer.offer(object));
        };
    }

    /** Completes, on the scheduler, once every watch has listed its objects. It keeps trying until then. */
    public CompletionStage<Void> start() {
        restart();
        scheduler.execute(this::check);
        return firstSync;
    }

    /** Lists everything again, because the connection to the API server was lost. */
    public void restart() {
        informers.forEach(SlimInformer::restart);
    }

    public boolean synced() {
        return ofNamespace.entrySet().stream()
                .allMatch(one -> one.getValue().stream().allMatch(SlimInformer::synced)
                        || inaccessible(one.getKey(), one.getValue()));
    }

    /** A deleted namespace takes our Role with it. With nothing of it known, it must not hold up the others. */
    private boolean inaccessible(String namespace, List<SlimInformer<?>> its) {
        return !namespace.equals(EVERY_NAMESPACE)
                && !namespace.equals(ownNamespace)
                && its.stream().allMatch(informer -> informer.isEmpty() && (informer.synced() || informer.forbidden()));
    }

    public List<String> errors() {
        return informers.stream().flatMap(informer -> informer.error().stream()).toList();
    }

    private void check() {
        scheduler.after(Duration.ofMillis(firstSync.isDone() ? 1000 : 20), this::check);
        informers.forEach(SlimInformer::check);
        List<String> errors = errors();
        errors.stream()
                .filter(error -> !logged.contains(error))
                .forEach(error -> LOG.warn("Will keep trying, but {}", error));
        logged = errors;
        if (!firstSync.isDone() && synced()) {
            scheduler.execute(() -> firstSync.complete(null)); // Behind what the sinks have queued.
        }
    }

    @Override
    public void close() {
        informers.forEach(SlimInformer::stop);
    }
}
