package io.wakeline.platform.kubernetes.api;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.wakeline.platform.kubernetes.view.ObjectRef;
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
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All of a process's watches. Declare them, then {@link #start}. One that is declared later starts at once. */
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
    private final List<BooleanSupplier> startConditions = new CopyOnWriteArrayList<>();
    private List<String> logged = List.of();
    private boolean started;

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
        return declare(
                type.getSimpleName() + "s",
                blank,
                namespaces,
                true,
                sink,
                namespace ->
                        (namespace.isEmpty() ? kind.inAnyNamespace() : kind.inNamespace(namespace)).withLabels(labels));
    }

    /** The same for a kind that has no model class. */
    public Consumer<GenericKubernetesResource> add(
            ObjectRef.Kind kind, List<String> namespaces, SlimInformer.Sink<GenericKubernetesResource> sink) {
        var all = api.client()
                .genericKubernetesResources(new ResourceDefinitionContext.Builder()
                        .withGroup(kind.group())
                        .withVersion(
                                kind.apiVersion().substring(kind.apiVersion().indexOf('/') + 1))
                        .withKind(kind.word())
                        .withPlural(kind.resource())
                        .withNamespaced(true)
                        .build());
        return declare(
                kind.resource(),
                GenericKubernetesResource::new,
                namespaces,
                true,
                sink,
                namespace -> namespace.isEmpty() ? all.inAnyNamespace() : all.inNamespace(namespace));
    }

    /** Watches Namespaces. RBAC can allow one of them only to a request that names it. */
    public void addNamespaces(List<String> names, Map<String, String> labels, SlimInformer.Sink<Namespace> sink) {
        declare(
                "Namespaces",
                Namespace::new,
                names,
                false,
                sink,
                name -> api.client()
                        .namespaces()
                        .withLabels(labels)
                        .withFields(name.isEmpty() ? Map.of() : Map.of("metadata.name", name)));
    }

    /** Makes the first sync wait for this too, which the scheduler asks. */
    public void awaitAtStart(BooleanSupplier condition) {
        startConditions.add(condition);
    }

    /** The right to a kind that is not {@code namespaced} outlives a namespace, and so tells nothing of the others. */
    private synchronized <T extends HasMetadata> Consumer<T> declare(
            String plural,
            Supplier<T> blank,
            List<String> namespaces,
            boolean namespaced,
            SlimInformer.Sink<T> sink,
            Function<String, Informable<T>> source) {
        Map<String, SlimInformer<T>> byNamespace = new HashMap<>();
        for (String namespace : namespaces.isEmpty() ? List.of(EVERY_NAMESPACE) : namespaces) {
            String what = plural + (namespace.isEmpty() ? "" : " in " + namespace);
            SlimInformer<T> informer = new SlimInformer<>(what, source.apply(namespace), blank, sink, clock);
            byNamespace.put(namespace, informer);
            informers.add(informer);
            ofNamespace
                    .computeIfAbsent(namespaced ? namespace : EVERY_NAMESPACE, first -> new CopyOnWriteArrayList<>())
                    .add(informer);
            if (started) {
                informer.restart();
            }
        }
        return object -> {
            String namespace = namespaces.isEmpty()
                    ? EVERY_NAMESPACE
                    : object.getMetadata().getNamespace();
            Optional.ofNullable(byNamespace.get(namespace)).ifPresent(informer -> informer.offer(object));
        };
    }

    /** Completes, on the scheduler, once every watch has listed its objects. It keeps trying until then. */
    public synchronized CompletionStage<Void> start() {
        started = true;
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
        if (!firstSync.isDone() && synced() && startConditions.stream().allMatch(BooleanSupplier::getAsBoolean)) {
            scheduler.execute(() -> firstSync.complete(null)); // Behind what the sinks have queued.
        }
    }

    @Override
    public void close() {
        informers.forEach(SlimInformer::stop);
    }
}
