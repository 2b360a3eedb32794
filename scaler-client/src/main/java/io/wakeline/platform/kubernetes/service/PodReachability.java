package io.wakeline.platform.kubernetes.service;

import io.wakeline.platform.kubernetes.catalog.WorkloadCatalog;
import io.wakeline.platform.kubernetes.enrol.ServicePlan;
import io.wakeline.platform.kubernetes.view.ContainerPortView;
import io.wakeline.platform.kubernetes.view.PodView;
import io.wakeline.probe.Probe;
import io.wakeline.probe.ProbeResult;
import io.wakeline.probe.Prober;
import io.wakeline.problem.Problem;
import io.wakeline.time.Scheduler;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Checks that the interceptors can reach the pods of a Service, as soon as it has any. A NetworkPolicy that shuts
 * Wakeline out would otherwise turn one label into an outage. Belongs to the scheduler.
 */
final class PodReachability {
    private static final Duration TIMEOUT = Duration.ofSeconds(3);
    private static final Duration AGAIN = Duration.ofSeconds(10);

    private final WorkloadCatalog catalog;
    private final Prober prober;
    private final Scheduler scheduler;
    private final Set<String> reached = new HashSet<>();
    private final Set<String> busy = new HashSet<>();
    private final Set<String> failedOnce = new HashSet<>();
    private final Map<String, Problem> blocked = new ConcurrentSkipListMap<>();

    PodReachability(WorkloadCatalog catalog, Prober prober, Scheduler scheduler) {
        this.catalog = catalog;
        this.prober = prober;
        this.scheduler = scheduler;
    }

    /** Any thread may ask. */
    Collection<Problem> problems() {
        return blocked.values();
    }

    void forgetAllBut(Set<String> uids) {
        reached.retainAll(uids);
        failedOnce.retainAll(uids);
        blocked.keySet().retainAll(uids);
    }

    /** Whether connections to its pods have failed twice, and none has succeeded. */
    boolean isBlocked(ServicePlan plan) {
        return blocked.containsKey(plan.service().uid());
    }

    /**
     * False until that is known; it starts to find out. With no ready pod there is no traffic to break.
     *
     * @param listed whether the Service leads to the interceptors already
     */
    boolean reachable(ServicePlan plan, boolean listed) {
        String uid = plan.service().uid();
        if (reached.contains(uid)) {
            return true;
        }
        List<PodView> pods = plan.targets().stream()
                .flatMap(target -> catalog.cache().podsOf(target).stream())
                .filter(pod -> pod.ready() && !pod.terminating() && pod.ip().isPresent())
                .limit(1)
                .toList();
        List<InetSocketAddress> addresses = pods.stream()
                .flatMap(pod -> plan.routes().values().stream()
                        .flatMap(route -> ContainerPortView.resolve(route.port(), pod.ports()).stream()
                                .boxed())
                        .map(port -> new InetSocketAddress(pod.ip().orElseThrow(), port)))
                .toList();
        if (addresses.isEmpty()) {
            blocked.remove(uid);
        } else if (busy.add(uid)) {
            // Some network plugins refuse what a policy forbids. That is likelier than an unused port only for
            // an entry, and not while its requests may be held for a pod that has no probe and does not listen yet.
            connect(
                    plan,
                    addresses,
                    plan.role() == ServicePlan.Role.ENTRY
                            && (!listed || pods.get(0).probed()));
        }
        return addresses.isEmpty();
    }

    private void connect(ServicePlan plan, List<InetSocketAddress> addresses, boolean refusalBlocks) {
        String uid = plan.service().uid();
        List<CompletableFuture<ProbeResult>> results = addresses.stream()
                .map(address -> prober.probe(address, Probe.CONNECT, TIMEOUT))
                .toList();
        scheduler.whenDone(CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new)), (done, failure) -> {
            boolean open = results.stream()
                    .map(CompletableFuture::join)
                    .anyMatch(result ->
                            result.connected() || (result.outcome() == ProbeResult.Outcome.REFUSED && !refusalBlocks));
            if (open) {
                reached.add(uid);
                blocked.remove(uid);
                busy.remove(uid);
                return;
            }
            // A pod without probes is Ready before it listens, so the first failure is not reported.
            boolean again = !failedOnce.add(uid);
            if (again) {
                blocked.put(
                        uid,
                        new Problem(
                                plan.ref().toString(),
                                "Wakeline cannot connect to the Service's pods, so it leaves the Service as it is, and them awake;"
                                        + " if a NetworkPolicy selects them, admit Wakeline's pods"));
            }
            scheduler.after(again ? AGAIN : TIMEOUT, () -> busy.remove(uid));
        });
    }
}
