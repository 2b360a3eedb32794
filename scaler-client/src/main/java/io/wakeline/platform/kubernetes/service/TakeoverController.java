package io.wakeline.platform.kubernetes.service;

import io.wakeline.app.Workload;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.catalog.WorkloadCatalog;
import io.wakeline.platform.kubernetes.enrol.ServicePlan;
import io.wakeline.platform.kubernetes.enrol.ServicePlan.Role;
import io.wakeline.platform.kubernetes.scale.SelectorWriter;
import io.wakeline.platform.kubernetes.service.EndpointSliceWriter.Wanted;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.probe.Prober;
import io.wakeline.problem.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The leader's steps for Services that have a selector. Each leaves the Service with endpoints that work, and the next
 * follows only once kube-proxy and gateways have had time to see it. Belongs to the cluster's scheduler.
 *
 * <pre>
 * entry:      pods -> pods and interceptors -> key added: interceptors
 * internal:   pods -> pods and interceptors -> asleep: interceptors -> pods and interceptors -> pods
 * given back: key removed: pods and interceptors -> pods -> slice deleted
 * </pre>
 */
final class TakeoverController {
    private static final Logger LOG = LoggerFactory.getLogger(TakeoverController.class);

    /** kube-proxy syncs at most once a second, and Traefik by default every two. */
    static final Duration SETTLING = Duration.ofSeconds(2);

    /** A deploy that has just removed the key may write again, and would conflict with Wakeline's write. */
    private static final Duration AFTER_A_DEPLOY = Duration.ofSeconds(1);

    /** For the pods of a Service that is given back. They may never be ready. */
    private static final Duration LONGEST_RELEASE = Duration.ofMinutes(2);

    private static final Duration BETWEEN_WRITES = Duration.ofSeconds(1);
    private static final Duration AFTER_A_FAILURE = Duration.ofSeconds(5);
    private static final int AT_ONCE = 20;

    /** Times by this process's clock, of one Service. */
    private static final class Progress {
        boolean needed;
        OptionalLong lastNeeded = OptionalLong.empty();
        OptionalLong completeSince = OptionalLong.empty();
        OptionalLong keyMissingSince = OptionalLong.empty();
        OptionalLong releasedSince = OptionalLong.empty();
        boolean writing;
    }

    private final ClusterContext cluster;
    private final WorkloadCatalog catalog;
    private final PodReachability reachability;
    private final SelectorWriter selectors;
    private final Map<String, Progress> byUid = new HashMap<>();
    private final Map<String, Problem> failures = new ConcurrentSkipListMap<>();

    private int inFlight;

    TakeoverController(ClusterContext cluster, WorkloadCatalog catalog, Prober prober) {
        this.cluster = cluster;
        this.catalog = catalog;
        this.reachability = new PodReachability(catalog, prober, cluster.scheduler());
        this.selectors = new SelectorWriter(cluster);
    }

    /** Any thread may ask. */
    Stream<Problem> problems() {
        return Stream.concat(failures.values().stream(), reachability.problems().stream());
    }

    /** Another interceptor may write from here on, so nothing that was seen to last can be relied on. */
    void follow(List<ServicePlan> plans) {
        if (!byUid.isEmpty()) {
            plans.forEach(plan -> catalog.setCovered(plan, false));
            forgetAllBut(Set.of());
        }
    }

    /**
     * The slices that there should be, the most urgent first.
     *
     * @param listed for each Service that has a slice, whether that has endpoints
     * @param outOfPorts the namespaces in which a Service is refused its ports
     */
    List<Wanted> wanted(List<ServicePlan> plans, Map<ObjectRef, Boolean> listed, Set<String> outOfPorts) {
        // Where one Service cannot be made ready for a sleep, the others need not be either.
        Set<String> cannotSleep = new HashSet<>(outOfPorts);
        plans.stream()
                .filter(reachability::isBlocked)
                .forEach(plan -> cannotSleep.add(plan.ref().namespace()));
        long now = cluster.clock().nanos();
        forgetAllBut(plans.stream().map(plan -> plan.service().uid()).collect(Collectors.toSet()));
        List<Wanted> inUse = new ArrayList<>();
        List<Wanted> entries = new ArrayList<>();
        List<Wanted> others = new ArrayList<>();
        for (ServicePlan plan : plans) {
            if (plan.role() == Role.LABELLED) {
                inUse.add(new Wanted(plan, true));
                continue;
            }
            List<Workload> workloads = workloads(plan);
            boolean awake = workloads.stream().anyMatch(one -> one.replicas() > 0);
            boolean maySleep = !cannotSleep.contains(plan.ref().namespace());
            wanted(plan, workloads, Optional.ofNullable(listed.get(plan.ref())), maySleep, now)
                    .ifPresent((awake ? inUse : plan.role() == Role.ENTRY ? entries : others)::add);
        }
        return Stream.of(inUse, entries, others).flatMap(List::stream).toList();
    }

    private Optional<Wanted> wanted(
            ServicePlan plan, List<Workload> workloads, Optional<Boolean> listed, boolean maySleep, long now) {
        Progress progress = byUid.computeIfAbsent(plan.service().uid(), uid -> new Progress());
        boolean listedNow = listed.orElse(false);
        progress.releasedSince = since(plan.role() == Role.RELEASED, progress.releasedSince, now);
        progress.needed = needsInterceptors(plan, workloads, listedNow, maySleep, progress, now);
        if (progress.needed || (listedNow && progress.lastNeeded.isEmpty())) {
            progress.lastNeeded = OptionalLong.of(now);
        }
        boolean unused = progress.lastNeeded.isEmpty();
        if (plan.role() == Role.RELEASED
                && (listed.isEmpty() || unused || lasted(progress.lastNeeded, SETTLING.multipliedBy(2), now))) {
            return Optional.empty();
        }
        return Optional.of(new Wanted(plan, !unused && !lasted(progress.lastNeeded, SETTLING, now)));
    }

    private boolean needsInterceptors(
            ServicePlan plan, List<Workload> workloads, boolean listed, boolean maySleep, Progress progress, long now) {
        if (plan.service().intercepted()) {
            reachability.reachable(plan, true); // Only to go on probing: a block has the key removed.
            return true;
        }
        if (plan.role() == Role.RELEASED) {
            return listed && lacksPods(workloads) && !lasted(progress.releasedSince, LONGEST_RELEASE, now);
        }
        if (plan.role() == Role.ENTRY) {
            // It may have been listed while it had no pod to try.
            return isServed(plan, workloads)
                    && (reachability.reachable(plan, listed) || (listed && !reachability.isBlocked(plan)));
        }
        String namespace = plan.ref().namespace();
        boolean lacksPods = lacksPods(workloads);
        return (lacksPods || catalog.sleepIntents().has(namespace, now))
                && (listed || reachability.reachable(plan, false))
                && (lacksPods || maySleep);
    }

    /** Takes the next step with each selector, given the Services whose slices lead to every ready interceptor. */
    void advance(List<ServicePlan> plans, Set<ObjectRef> complete) {
        long now = cluster.clock().nanos();
        for (ServicePlan plan : plans) {
            ServiceView service = plan.service();
            Progress progress = byUid.get(service.uid());
            if (progress == null) {
                continue;
            }
            progress.completeSince =
                    since(progress.needed && complete.contains(plan.ref()), progress.completeSince, now);
            progress.keyMissingSince = since(!service.intercepted(), progress.keyMissingSince, now);
            boolean covered = plan.holdsConnections() && lasted(progress.completeSince, SETTLING, now);
            catalog.setCovered(plan, covered);
            boolean keyWanted =
                    plan.role() == Role.ENTRY && isServed(plan, workloads(plan)) && !reachability.isBlocked(plan);
            if (keyWanted && covered && lasted(progress.keyMissingSince, AFTER_A_DEPLOY, now)) {
                write(service, progress, "taken over", selectors::intercept);
            } else if (!keyWanted && service.intercepted()) {
                write(service, progress, "given back", selectors::release);
            } else if (keyWanted == service.intercepted()) {
                failures.remove(service.uid());
            }
        }
    }

    private void write(
            ServiceView service,
            Progress progress,
            String result,
            Function<ServiceView, CompletionStage<ApiClient.Reply>> call) {
        if (progress.writing || inFlight >= AT_ONCE) {
            return;
        }
        progress.writing = true;
        inFlight++;
        cluster.scheduler().whenDone(call.apply(service), (reply, failure) -> {
            inFlight--;
            // A 404, or a patch that no longer fits, means that the watch is about to bring a change.
            boolean failed =
                    reply == null || reply.denied() || !(reply.ok() || reply.code() == 404 || reply.code() == 422);
            if (failed) {
                String why = reply == null ? ApiClient.explain(failure) : reply.errorMessage();
                failures.put(
                        service.uid(),
                        new Problem(service.ref().toString(), "the Service cannot be " + result + ": " + why));
            } else if (reply != null && reply.ok()) {
                LOG.info("{}: the Service is {}", service.ref(), result);
            }
            cluster.scheduler().after(failed ? AFTER_A_FAILURE : BETWEEN_WRITES, () -> progress.writing = false);
        });
    }

    private List<Workload> workloads(ServicePlan plan) {
        return plan.targets().stream()
                .flatMap(ref -> catalog.entry(ref).flatMap(WorkloadCatalog.Entry::workload).stream())
                .toList();
    }

    /**
     * An app with a mistake in its annotations is not served, and is better off with its own Service. So is a Service
     * whose workloads their owner keeps at zero, since any pods that it has are unknown to Wakeline.
     */
    private static boolean isServed(ServicePlan plan, List<Workload> workloads) {
        return workloads.size() == plan.targets().size() && !workloads.stream().allMatch(Workload::parked);
    }

    private static boolean lacksPods(List<Workload> workloads) {
        return workloads.stream().anyMatch(one -> !one.parked())
                && workloads.stream().noneMatch(one -> one.replicas() > 0 && one.confirmed() > 0);
    }

    private void forgetAllBut(Set<String> uids) {
        byUid.keySet().retainAll(uids);
        failures.keySet().retainAll(uids);
        reachability.forgetAllBut(uids);
    }

    private static OptionalLong since(boolean holds, OptionalLong before, long now) {
        return holds ? OptionalLong.of(before.orElse(now)) : OptionalLong.empty();
    }

    private static boolean lasted(OptionalLong since, Duration time, long now) {
        return since.isPresent() && now - since.getAsLong() >= time.toNanos();
    }
}
