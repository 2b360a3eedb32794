package io.wakeline.platform.kubernetes.service;

import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.wakeline.app.PortRoute;
import io.wakeline.platform.Leadership;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.catalog.WorkloadCatalog;
import io.wakeline.platform.kubernetes.enrol.ServicePlan;
import io.wakeline.platform.kubernetes.view.ObjectRef;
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
    private static final long LEAST_PAUSE_NANOS = 20_000_000;

    private final ClusterContext cluster;
    private final WorkloadCatalog catalog;
    private final TakeoverController takeovers;
    private final Leadership leadership;
    private final InterceptorHandover handover;
    private final EndpointSliceWriter writer;
    private final ForeignSliceDetector foreignSlices;
    private final Map<String, ManagedSlice> slices = new HashMap<>();

    /** Who has each port. Should two slices name one, it stays with the Service that had it. */
    private Map<Integer, ObjectRef> holders = Map.of();

    private Map<Integer, PortRoute> portRoutes = Map.of();
    private @Nullable Consumer<Map<Integer, PortRoute>> listener;
    private boolean pending;
    private long lastPassNanos;

    /** {@code openPorts} asks the interceptor of that name which ports it listens on. */
    public ServicePortRoutes(
            ClusterContext cluster,
            WorkloadCatalog catalog,
            Leadership leadership,
            InterceptorPods interceptors,
            DocumentStore store,
            Function<String, CompletionStage<Set<Integer>>> openPorts,
            Prober prober) {
        this.cluster = cluster;
        this.catalog = catalog;
        this.takeovers = new TakeoverController(cluster, catalog, prober);
        this.leadership = leadership;
        this.handover = new InterceptorHandover(cluster, interceptors, slices.values());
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
        return Stream.of(writer.problems().stream(), foreignSlices.problems().stream(), takeovers.problems())
                .flatMap(some -> some)
                .toList();
    }

    /**
     * Completes once this pod, which is stopping, may stop listening: after {@code least}, and when no Service that is
     * taken over has led to it for a while. There can be thousands of those, so the caller must limit its wait.
     */
    public CompletionStage<Void> handedOver(Duration least) {
        return handover.finished(least);
    }

    private void changed(String key, Optional<EndpointSlice> object) {
        Optional<ManagedSlice> slice = object.map(ManagedSlice::of);
        cluster.scheduler().execute(() -> {
            ManagedSlice before = slice.isPresent() ? slices.put(key, slice.get()) : slices.remove(key);
            Stream.concat(Stream.ofNullable(before), slice.stream())
                    .map(ManagedSlice::service)
                    .distinct()
                    .forEach(service -> {
                        if (slice.isPresent()) {
                            noteTakeover(service);
                        } else {
                            // Its apps go with this, and must outlast the connections that its ports still have open.
                            cluster.scheduler().after(TakeoverController.SETTLING, () -> noteTakeover(service));
                        }
                    });
            reconcileSoon();
        });
    }

    private void noteTakeover(ObjectRef service) {
        boolean exists = Stream.of("IPv4", "IPv6")
                .map(family -> slices.get(service.namespace() + "/" + ManagedSlice.name(service, family)))
                .anyMatch(slice -> slice != null && slice.takeover());
        catalog.cache().putTakeoverSlice(service, exists);
    }

    /** However many slices change, passes take no more than a fifth of the thread. */
    private void reconcileSoon() {
        if (listener != null && !pending) {
            pending = true;
            cluster.scheduler().after(Duration.ofNanos(Math.max(LEAST_PAUSE_NANOS, 4 * lastPassNanos)), () -> {
                pending = false;
                reconcile();
            });
        }
    }

    private void reconcile() {
        long began = cluster.clock().nanos();
        List<ServicePlan> plans = catalog.plans().all().stream()
                .flatMap(namespace -> namespace.services().stream())
                .filter(ServicePlan::hasSlice)
                .toList();
        List<ManagedSlice> oldestFirst = slices.values().stream()
                .sorted(Comparator.comparing(
                        slice -> slice.stored().orElseThrow().created()))
                .toList();
        Map<ObjectRef, Map<String, Integer>> assigned = route(plans, oldestFirst);
        Objects.requireNonNull(listener).accept(portRoutes);
        foreignSlices.check(plans.stream()
                .filter(plan -> plan.role() == ServicePlan.Role.LABELLED)
                .map(ServicePlan::service)
                .toList());
        if (leadership.epoch().isPresent() && leadership.certain()) {
            Map<ObjectRef, Boolean> listed = new HashMap<>();
            oldestFirst.forEach(
                    slice -> listed.merge(slice.service(), !slice.endpoints().isEmpty(), Boolean::logicalOr));
            takeovers.advance(
                    plans,
                    writer.reconcile(takeovers.wanted(plans, listed, writer.outOfPorts()), assigned, oldestFirst));
        } else {
            takeovers.follow(plans);
        }
        lastPassNanos = cluster.clock().nanos() - began;
    }

    /** Works out the routes, and returns the ports that each Service holds, by port name. */
    private Map<ObjectRef, Map<String, Integer>> route(List<ServicePlan> plans, List<ManagedSlice> oldestFirst) {
        Map<ObjectRef, ServicePlan> services = plans.stream().collect(Collectors.toMap(ServicePlan::ref, plan -> plan));
        Map<Integer, ObjectRef> nextHolders = new HashMap<>();
        Map<Integer, PortRoute> nextRoutes = new HashMap<>();
        Map<ObjectRef, Map<String, Integer>> assigned = new HashMap<>();
        for (boolean incumbents : List.of(true, false)) {
            for (ManagedSlice slice : oldestFirst) {
                ServicePlan service = services.get(slice.service());
                if (service == null || !service.service().uid().equals(slice.serviceUid())) {
                    continue;
                }
                Map<String, Integer> its = assigned.computeIfAbsent(service.ref(), ref -> new HashMap<>());
                service.routes().forEach((name, route) -> {
                    int port = slice.ports().getOrDefault(name, 0);
                    boolean ours = port >= PortAllocator.FIRST && port < PortAllocator.FIRST + PortAllocator.COUNT;
                    if (ours
                            && !its.containsKey(name)
                            && incumbents == service.ref().equals(holders.get(port))
                            && nextHolders.putIfAbsent(port, service.ref()) == null) {
                        its.put(name, port);
                        nextRoutes.put(port, route);
                    }
                });
            }
        }
        holders = nextHolders;
        portRoutes = nextRoutes.equals(portRoutes) ? portRoutes : Map.copyOf(nextRoutes);
        return assigned;
    }
}
