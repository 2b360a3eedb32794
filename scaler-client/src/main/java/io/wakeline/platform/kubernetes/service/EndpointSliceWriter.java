package io.wakeline.platform.kubernetes.service;

import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.RateLimitedWriter.Lane;
import io.wakeline.platform.kubernetes.enrol.ServicePlan;
import io.wakeline.platform.kubernetes.service.InterceptorPods.InterceptorPod;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.problem.Problem;
import java.net.Inet6Address;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The leader's writes to the EndpointSlices. An interceptor is listed once it is Ready and is known to listen on
 * the Service's ports, and a slice that is right is not written. Belongs to the cluster's scheduler.
 */
final class EndpointSliceWriter {
    /** A Service that is to have slices, and whether they are to list the interceptors or only record its ports. */
    record Wanted(ServicePlan plan, boolean listed) {}

    private static final Duration RETRY = Duration.ofSeconds(2);

    /** Half a second's worth, so that a write which is urgent never waits behind thousands. */
    private static final int AT_ONCE = 100;

    private final ClusterContext cluster;
    private final InterceptorPods interceptors;
    private final PortAllocator allocator;
    private final OpenPortChecker openPorts;
    private final Consumer<EndpointSlice> offer;
    private final Runnable reconcileAgain;
    private final Deque<Integer> spare = new ArrayDeque<>();
    /** Ports by Service and port name that no slice records yet, so that a write which keeps failing uses up no more. */
    private final Map<String, Map<String, Integer>> unwritten = new HashMap<>();

    private final Set<String> busy = new HashSet<>();
    private final Map<String, String> errors = new ConcurrentSkipListMap<>();
    private volatile List<Problem> refused = List.of();
    private boolean allocating;
    private int inFlight;

    EndpointSliceWriter(
            ClusterContext cluster,
            InterceptorPods interceptors,
            PortAllocator allocator,
            OpenPortChecker openPorts,
            Consumer<EndpointSlice> offer,
            Runnable reconcileAgain) {
        this.cluster = cluster;
        this.interceptors = interceptors;
        this.allocator = allocator;
        this.openPorts = openPorts;
        this.offer = offer;
        this.reconcileAgain = reconcileAgain;
    }

    /** The namespaces in which the last pass refused a Service its ports. */
    Set<String> outOfPorts() {
        return refused.stream()
                .map(problem ->
                        ObjectRef.of(ObjectRef.Kind.SERVICE, problem.object()).namespace())
                .collect(Collectors.toSet());
    }

    List<Problem> problems() {
        return Stream.concat(
                        errors.entrySet().stream().map(error -> new Problem(error.getKey(), error.getValue())),
                        refused.stream())
                .toList();
    }

    /**
     * Brings the slices in line, in this order. Returns the Services that lead to every ready interceptor.
     *
     * @param assigned the ports that each Service holds, by port name
     */
    Set<ObjectRef> reconcile(
            List<Wanted> wanted, Map<ObjectRef, Map<String, Integer>> assigned, List<ManagedSlice> slices) {
        List<ServiceView> services =
                wanted.stream().map(one -> one.plan().service()).toList();
        Map<String, ManagedSlice> unclaimed =
                slices.stream().collect(Collectors.toMap(ManagedSlice::path, slice -> slice));
        List<InterceptorPod> pods = interceptors.all().stream()
                .filter(pod -> pod.ready() && pod.graceEnds().isEmpty())
                .toList();
        Set<String> uids = pods.stream().map(InterceptorPod::uid).collect(Collectors.toSet());
        openPorts.forgetAllBut(uids);
        Set<String> names = services.stream().map(one -> one.ref().toString()).collect(Collectors.toSet());
        errors.keySet().retainAll(names);
        unwritten.keySet().retainAll(services.stream().map(ServiceView::uid).collect(Collectors.toSet()));
        List<ServiceView> lacking = new ArrayList<>();
        List<Problem> overQuota = new ArrayList<>();
        PortQuota quota = new PortQuota();
        assigned.forEach((service, ports) -> quota.count(service.namespace(), ports.size()));
        Set<ObjectRef> complete = new HashSet<>();
        for (Wanted one : wanted) {
            ServiceView service = one.plan().service();
            boolean takeover = one.plan().role() != ServicePlan.Role.LABELLED;
            Map<String, Integer> held = assigned.getOrDefault(service.ref(), Map.of());
            List<String> unassigned = unassigned(one.plan(), held, quota, overQuota);
            boolean leadsToAll =
                    !pods.isEmpty() && held.size() == one.plan().routes().size();
            for (String family : service.families()) {
                ManagedSlice blank = new ManagedSlice(
                        service.ref(), service.uid(), family, takeover, Map.of(), Set.of(), Optional.empty());
                ManagedSlice old = Objects.requireNonNullElse(unclaimed.remove(blank.path()), blank);
                // New ports go into the first family's slice, and the other's copies them from there.
                boolean first = family.equals(service.families().get(0));
                if (busy.contains(old.path()) || (!first && !unassigned.isEmpty())) {
                    leadsToAll = false;
                    continue;
                }
                Set<ManagedSlice.Endpoint> endpoints = one.listed() ? listening(pods, old, held.values()) : Set.of();
                ManagedSlice next = new ManagedSlice(
                        service.ref(),
                        service.uid(),
                        family,
                        takeover,
                        withNew(service, held, unassigned, lacking),
                        endpoints,
                        old.stored());
                leadsToAll &= next.equals(old) && endpoints.size() == pods.size();
                if (!next.equals(old)) {
                    send(next, () -> createOrReplace(next));
                }
            }
            if (leadsToAll) {
                complete.add(service.ref());
            }
        }
        refused = List.copyOf(overQuota);
        unclaimed.values().stream()
                .filter(slice -> !busy.contains(slice.path()))
                .forEach(slice -> send(slice, () -> cluster.api().delete(slice.path())));
        if (!lacking.isEmpty() && !allocating) {
            allocatePorts(lacking, slices);
        }
        return complete;
    }

    /** The ports that it holds, and the others too if there are spare ones for all. It is lacking once for each that is missing. */
    private Map<String, Integer> withNew(
            ServiceView service, Map<String, Integer> held, List<String> unassigned, List<ServiceView> lacking) {
        if (unassigned.isEmpty()) {
            unwritten.remove(service.uid());
            return held;
        }
        Map<String, Integer> kept = unwritten.computeIfAbsent(service.uid(), uid -> new HashMap<>());
        kept.keySet().retainAll(unassigned);
        for (String name : unassigned) {
            if (kept.computeIfAbsent(name, any -> spare.poll()) == null) {
                lacking.add(service);
            }
        }
        Map<String, Integer> ports = new HashMap<>(held);
        ports.putAll(kept.size() == unassigned.size() ? kept : Map.of());
        return ports;
    }

    /** The names of the Service's ports that are to get one of the interceptors' now. */
    private static List<String> unassigned(
            ServicePlan service, Map<String, Integer> held, PortQuota quota, List<Problem> overQuota) {
        List<String> names = service.routes().keySet().stream()
                .filter(name -> !held.containsKey(name))
                .toList();
        if (quota.take(service.ref().namespace(), names.size())) {
            return names;
        }
        overQuota.add(new Problem(
                service.ref().toString(),
                "the Service gets no more ports: its namespace may have only as many of Wakeline's "
                        + PortAllocator.COUNT + " as remain free"));
        return List.of();
    }

    private Set<ManagedSlice.Endpoint> listening(
            List<InterceptorPod> pods, ManagedSlice old, Collection<Integer> ports) {
        Set<ManagedSlice.Endpoint> endpoints = new HashSet<>();
        for (InterceptorPod pod : ports.isEmpty() ? List.<InterceptorPod>of() : pods) {
            pod.ips().stream()
                    .filter(ip -> (ip instanceof Inet6Address) == old.family().equals("IPv6"))
                    .findFirst()
                    .map(ip -> new ManagedSlice.Endpoint(ip, pod.node(), pod.name(), pod.uid()))
                    .filter(endpoint -> old.endpoints().stream().anyMatch(listed -> listed.matches(endpoint))
                            || openPorts.allOpen(endpoint, ports))
                    .ifPresent(endpoints::add);
        }
        return endpoints.isEmpty() && !ports.isEmpty() ? stillRunning(old) : endpoints;
    }

    /** One that is stopping listens on for a while, which is better than no address until its successor is listed. */
    private Set<ManagedSlice.Endpoint> stillRunning(ManagedSlice old) {
        return old.endpoints().stream()
                .filter(endpoint -> interceptors.all().stream()
                        .anyMatch(
                                pod -> pod.graceEnds().isPresent() && pod.ips().contains(endpoint.ip())))
                .collect(Collectors.toSet());
    }

    private void allocatePorts(List<ServiceView> lacking, List<ManagedSlice> slices) {
        allocating = true;
        Set<Integer> taken = slices.stream()
                .flatMap(slice -> slice.ports().values().stream())
                .collect(Collectors.toCollection(HashSet::new));
        taken.addAll(spare);
        unwritten.values().forEach(some -> taken.addAll(some.values()));
        int wanted = Math.max(1, lacking.size() - spare.size());
        cluster.scheduler().whenDone(allocator.take(wanted, taken), (ports, failure) -> {
            allocating = false;
            if (failure != null) {
                String message = "the Service gets no port: " + ApiClient.explain(failure);
                lacking.forEach(service -> errors.put(service.ref().toString(), message));
            } else {
                spare.addAll(Objects.requireNonNull(ports));
                reconcileAgain.run();
            }
        });
    }

    /** What is stored afterwards goes to the informer, so that the next pass does not depend on the watch. */
    private CompletionStage<ApiClient.Reply> createOrReplace(ManagedSlice slice) {
        JsonObject json = slice.json(cluster.installation());
        ApiClient api = cluster.api();
        String all = ObjectRef.Kind.ENDPOINT_SLICE.path(slice.service().namespace());
        return (slice.stored().isPresent() ? api.replace(slice.path(), json) : api.create(all, json))
                .thenCompose(
                        reply -> reply.code() == 409 ? api.get(slice.path()) : CompletableFuture.completedFuture(reply))
                .thenApply(reply -> {
                    if (reply.ok()) {
                        offer.accept(api.parse(reply, EndpointSlice.class));
                    }
                    return reply;
                });
    }

    private void send(ManagedSlice slice, Supplier<CompletionStage<ApiClient.Reply>> call) {
        if (inFlight >= AT_ONCE) {
            return;
        }
        inFlight++;
        busy.add(slice.path());
        String service = slice.service().toString();
        var sent = cluster.writes().send(Lane.SLICE, call).thenApply(ApiClient.Reply::orFail);
        cluster.scheduler().whenDone(sent, (reply, failure) -> {
            inFlight--;
            if (failure == null) {
                errors.remove(service);
            } else {
                errors.put(service, "the Service's EndpointSlice cannot be written: " + ApiClient.explain(failure));
            }
            cluster.scheduler().after(failure == null ? Duration.ZERO : RETRY, () -> busy.remove(slice.path()));
        });
    }
}
