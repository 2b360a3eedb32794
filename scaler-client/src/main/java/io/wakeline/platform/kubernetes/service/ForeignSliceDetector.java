package io.wakeline.platform.kubernetes.service;

import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.InstallationId;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.problem.Problem;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds EndpointSlices that are not Wakeline's and take part of a labelled Service's traffic. Kubernetes leaves its own
 * behind, frozen, when a selector is removed. Each Service is asked about when it is first managed, and again for as
 * long as it has any, which costs less than a watch on every slice. Belongs to the cluster's scheduler.
 */
final class ForeignSliceDetector {
    private static final long AGAIN_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final int AT_ONCE = 4;

    private final ClusterContext cluster;
    private final Set<String> clean = new HashSet<>();
    private final Set<String> asking = new HashSet<>();
    private final Map<String, Long> askedAt = new HashMap<>();
    private final Map<String, Problem> found = new ConcurrentSkipListMap<>();

    ForeignSliceDetector(ClusterContext cluster) {
        this.cluster = cluster;
    }

    /** Any thread may ask. */
    Collection<Problem> problems() {
        return found.values();
    }

    void check(Collection<ServiceView> services) {
        Set<String> uids = services.stream().map(ServiceView::uid).collect(Collectors.toSet());
        Stream.of(clean, askedAt.keySet(), found.keySet()).forEach(known -> known.retainAll(uids));
        long now = cluster.clock().nanos();
        services.stream()
                .filter(service -> !clean.contains(service.uid()) && !asking.contains(service.uid()))
                .filter(service -> now - askedAt.getOrDefault(service.uid(), now - AGAIN_NANOS) >= AGAIN_NANOS)
                .sorted(Comparator.comparing(service -> askedAt.containsKey(service.uid())))
                .limit(AT_ONCE - asking.size())
                .toList()
                .forEach(service -> ask(service, now));
    }

    private void ask(ServiceView service, long now) {
        ObjectRef ref = service.ref();
        asking.add(service.uid());
        askedAt.put(service.uid(), now);
        String others = ManagedSlice.SERVICE_NAME + "=" + ref.name() + "," + InstallationId.INSTALLATION + "!="
                + cluster.installation().name();
        CompletionStage<String> listed = cluster.api()
                .get(ObjectRef.Kind.ENDPOINT_SLICE.path(ref.namespace()) + ApiClient.labelled(others))
                .thenApply(reply -> reply.items()
                        .map(slice -> " endpointslice/"
                                + slice.getJsonObject("metadata").getString("name"))
                        .collect(Collectors.joining()));
        cluster.scheduler().whenDone(listed, (names, failure) -> {
            asking.remove(service.uid());
            if ("".equals(names)) {
                clean.add(service.uid());
                found.remove(service.uid());
            } else if (names != null) {
                found.put(service.uid(), new Problem(ref.toString(), remedy(ref, names)));
            }
        });
    }

    /** The Endpoints go too, or Kubernetes would mirror them into a new slice. */
    private static String remedy(ObjectRef service, String slices) {
        return "the Service has addresses that are not Wakeline's, as a removed selector leaves, and traffic to them is"
                + " not seen; run: kubectl delete endpoints/" + service.name() + slices
                + " --ignore-not-found --namespace " + service.namespace();
    }
}
