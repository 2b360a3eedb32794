package io.wakeline.platform.kubernetes.catalog;

import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.PodView;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Reads directly what requests are waiting for, every two seconds, so that a watch that has stalled delays them by no
 * more than that. Belongs to the scheduler.
 */
public final class StalledWatchPoller {
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final int AT_ONCE = 10;

    private final ClusterContext cluster;
    private final WorkloadCatalog catalog;
    private final ObjectWatches watches;
    private final Map<ObjectRef, Long> outdated = new HashMap<>();
    private Map<ObjectRef, Long> lastPolled = Map.of();
    private int inFlight;

    public StalledWatchPoller(ClusterContext cluster, WorkloadCatalog catalog, ObjectWatches watches) {
        this.cluster = cluster;
        this.watches = watches;
        this.catalog = catalog;
    }

    /** A write has shown that the object is past this version. */
    public void expectNewerThan(ObjectRef target, long version) {
        outdated.put(target, version);
    }

    public void poll() {
        long now = cluster.clock().nanos();
        ObjectCache cache = catalog.cache();
        outdated.entrySet()
                .removeIf(one ->
                        cache.target(one.getKey()).stream().allMatch(target -> target.version() > one.getValue()));
        Map<ObjectRef, Long> next = new HashMap<>();
        List<WorkloadCatalog.Entry> longestFirst = catalog.entries().stream()
                .filter(entry -> awaited(entry) || starting(entry))
                .sorted(Comparator.comparingLong(entry -> lastPolled.getOrDefault(entry.ref(), now) - now))
                .toList();
        for (WorkloadCatalog.Entry entry : longestFirst) {
            ObjectRef ref = entry.ref();
            long last = lastPolled.getOrDefault(ref, now);
            boolean due = now - last >= (awaited(entry) ? 1 : 5) * PERIOD_NANOS && inFlight < AT_ONCE;
            next.put(ref, due ? now : last);
            if (due) {
                inFlight++;
                watches.reread(entry.target()).whenCompleteAsync((read, failure) -> inFlight--, cluster.scheduler());
                cache.podsOf(ref).stream()
                        .filter(pod -> pod.ip().isEmpty() && !pod.terminating())
                        .limit(3)
                        .forEach(this::checkMountEvents);
                if (catalog.holding(entry.id())) {
                    catalog.retryConfig(ref);
                }
            }
        }
        lastPolled = next;
    }

    private boolean awaited(WorkloadCatalog.Entry entry) {
        return outdated.containsKey(entry.ref()) || catalog.holding(entry.id());
    }

    /** Its requests may wait at another interceptor, and a stale view here would fail it at its deadline. */
    private static boolean starting(WorkloadCatalog.Entry entry) {
        return entry.workload().stream().anyMatch(workload -> workload.replicas() > 0 && workload.ready() == 0);
    }

    private void checkMountEvents(PodView pod) {
        String query = ApiClient.escape("involvedObject.uid=" + pod.uid() + ",reason=FailedMount");
        cluster.api()
                .get(ObjectRef.Kind.EVENT.path(pod.owner().namespace()) + "?fieldSelector=" + query)
                .thenAcceptAsync(
                        reply -> reply.items()
                                .map(event -> event.getString("message", ""))
                                .filter(message -> message.matches("(?s).*(secret|configmap) \"[^\"]+\" not found.*"))
                                .findFirst()
                                .ifPresent(message -> catalog.cannotMount(pod, message)),
                        cluster.scheduler());
    }
}
