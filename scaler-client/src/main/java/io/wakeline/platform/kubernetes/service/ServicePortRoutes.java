package io.wakeline.platform.kubernetes.service;

import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.wakeline.app.PortRoute;
import io.wakeline.platform.Leadership;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.catalog.ObjectCache;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.probe.Prober;
import io.wakeline.problem.Problem;
import io.wakeline.state.DocumentStore;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads from the EndpointSlices which port leads where, on every interceptor, and has the leader keep them right.
 * Belongs to the cluster's scheduler.
 */
public final class ServicePortRoutes {
    private final ClusterContext cluster;
    private final ObjectCache cache;
    private final Leadership leadership;
    private final EndpointSliceWriter writer;
    private final ForeignSliceDetector foreignSlices;
    private final Map<String, ManagedSlice> slices = new HashMap<>();

    /** Who has each port. Should two slices name one, it stays with the Service that had it. */
    private Map<Integer, ObjectRef> holders = Map.of();

    private Map<Integer, PortRoute> portRoutes = Map.of();
    private @Nullable Consumer<Map<Integer, PortRoute>> listener;
    private boolean pending;

    /** {@code openPorts} asks the interceptor of that name which ports it listens on. */
    public ServicePortRoutes(
            ClusterContext cluster,
            ObjectCache cache,
            Leadership leadership,
            InterceptorPods interceptors,
            DocumentStore store,
            Function<String, CompletionStage<Set<Integer>>> openPorts,
            Prober prober) {
        this.cluster = cluster;
        this.cache = cache;
        this.leadership = leadership;
        Map<String, String> ours = cluster.installation().labels();
        Consumer<EndpointSlice> offer =
                cluster.watches().add(EndpointSlice::new, cluster.namespaces(), ours, this::changed);
        this.foreignSlices = new ForeignSliceDetector(cluster);
        OpenPortChecker checker = new OpenPortChecker(openPorts, prober, cluster.scheduler(), this::reconcileSoon);
        this.writer = new EndpointSliceWriter(
                cluster, interceptors, new PortAllocator(store), checker, offer, this::reconcileSoon);
    }

    /** Passes on all routes now, and twice a second. Call it on the scheduler, once the watches have synced. */
    public void start(Consumer<Map<Integer, PortRoute>> onRoutes) {
        listener = onRoutes;
        reconcile();
        cluster.every(Duration.ofMillis(500), this::reconcile);
    }

    /** Any thread may ask. */
    public List<Problem> problems() {
        return Stream.concat(writer.problems().stream(), foreignSlices.problems().stream())
                .toList();
    }

    private void changed(String key, Optional<EndpointSlice> object) {
        Optional<ManagedSlice> slice = object.map(ManagedSlice::of);
        cluster.scheduler().execute(() -> {
            slices.compute(key, (same, old) -> slice.orElse(null));
            reconcileSoon();
        });
    }

    private void reconcileSoon() {
        if (listener != null && !pending) {
            pending = true;
            cluster.scheduler().after(Duration.ofMillis(20), this::reconcile);
        }
    }

    private void reconcile() {
        pending = false;
        Map<ObjectRef, ServiceView> services = cache.labelledServices()
                .filter(ServiceView::managed)
                .collect(Collectors.toMap(ServiceView::ref, service -> service));
        Map<Integer, ObjectRef> nextHolders = new HashMap<>();
        Map<Integer, PortRoute> nextRoutes = new HashMap<>();
        Map<ObjectRef, Map<String, Integer>> assigned = new HashMap<>();
        List<ManagedSlice> oldestFirst = slices.values().stream()
                .sorted(Comparator.comparing(
                        slice -> slice.stored().orElseThrow().created()))
                .toList();
        for (boolean incumbents : List.of(true, false)) {
            for (ManagedSlice slice : oldestFirst) {
                ServiceView service = services.get(slice.service());
                if (service == null || !service.uid().equals(slice.serviceUid())) {
                    continue;
                }
                Map<String, Integer> its = assigned.computeIfAbsent(service.ref(), ref -> new HashMap<>());
                for (ServiceView.Port entry : service.ports()) {
                    int port = slice.ports().getOrDefault(entry.name(), 0);
                    boolean ours = entry.tcp()
                            && port >= PortAllocator.FIRST
                            && port < PortAllocator.FIRST + PortAllocator.COUNT;
                    if (ours
                            && !its.containsKey(entry.name())
                            && incumbents == service.ref().equals(holders.get(port))
                            && nextHolders.putIfAbsent(port, service.ref()) == null) {
                        its.put(entry.name(), port);
                        var route = new PortRoute(service.app(), entry.target(), entry.implicit(), entry.protocol());
                        nextRoutes.put(port, route);
                    }
                }
            }
        }
        holders = nextHolders;
        portRoutes = nextRoutes.equals(portRoutes) ? portRoutes : Map.copyOf(nextRoutes);
        Objects.requireNonNull(listener).accept(portRoutes);
        foreignSlices.check(services.values());
        if (leadership.epoch().isPresent() && leadership.certain()) {
            writer.reconcile(services.values(), assigned, oldestFirst);
        }
    }
}
