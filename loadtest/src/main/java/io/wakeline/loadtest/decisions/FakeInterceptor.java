package io.wakeline.loadtest.decisions;

import io.wakeline.app.Instance;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.DrainOrder;
import io.wakeline.sync.ReportStamp;
import io.wakeline.sync.RevisionCounts;
import io.wakeline.sync.ScalerOrders;
import io.wakeline.sync.SyncCall;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Reports a load that swells and ebbs for every revision, each out of step with the others, and obeys drains. */
final class FakeInterceptor implements SyncCall {
    private static final double WAVE_SECONDS = 300;
    private static final int REQUESTS_A_SLOT_A_SECOND = 20;

    private final String name;
    private final double peak;
    private Map<RevisionId, RevisionCounts> counts = Map.of();
    private Map<RevisionId, Set<DrainOrder>> drains = Map.of();
    private long now;

    int calls;

    FakeInterceptor(String name, double peak) {
        this.name = name;
        this.peak = peak;
    }

    /** Counts a second's traffic, which is the interceptor's work and so not timed. */
    void serve(Collection<Workload> workloads, long until) {
        Map<RevisionId, RevisionCounts> next = new HashMap<>();
        for (Workload workload : workloads) {
            double angle = 2 * Math.PI * (until / 1e9) / WAVE_SECONDS + next.size();
            int load = 1 + (int) (peak * (1 + Math.sin(angle)) / 2);
            RevisionCounts before = counts.getOrDefault(workload.id(), RevisionCounts.NONE);
            long requests = before.completions() + (long) load * REQUESTS_A_SLOT_A_SECOND;
            long inFlightNanos = before.inFlightNanos() + load * ManualClock.SECOND;
            next.put(
                    workload.id(),
                    new RevisionCounts(
                            0,
                            load,
                            OptionalLong.of(0),
                            requests + load,
                            requests,
                            0,
                            inFlightNanos,
                            spread(load, workload),
                            Optional.empty()));
        }
        counts = next;
        now = until;
    }

    @Override
    public CompletionStage<CountsReport> sync(ScalerOrders orders) {
        calls++;
        Map<RevisionId, Set<DrainOrder>> next = new HashMap<>();
        orders.revisions().forEach((id, order) -> order.drain().ifPresent(drain -> next.put(id, Set.of(drain))));
        drains = next;
        return CompletableFuture.completedStage(
                new CountsReport(new ReportStamp(name, now), CountsReport.Stage.SERVING, counts, next));
    }

    private Map<String, Integer> spread(int load, Workload workload) {
        Set<DrainOrder> inForce = drains.getOrDefault(workload.id(), Set.of());
        // No streams: their garbage would bring on collections that are then charged to the scaler.
        Map<String, Integer> busy = new HashMap<>();
        for (Instance instance : workload.instances()) {
            busy.put(instance.id(), Math.max(1, load / workload.replicas()));
        }
        inForce.forEach(drain -> busy.keySet().removeAll(drain.instances()));
        return Map.copyOf(busy);
    }
}
