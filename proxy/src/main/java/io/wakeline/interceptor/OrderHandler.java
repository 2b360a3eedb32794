package io.wakeline.interceptor;

import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.DrainOrder;
import io.wakeline.sync.ReportStamp;
import io.wakeline.sync.RevisionCounts;
import io.wakeline.sync.RevisionOrder;
import io.wakeline.sync.ScalerOrders;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Carries out the scaler's orders on one interceptor's queues, and reports their counts. Belongs to the scheduler. */
final class OrderHandler {

    /** A request reads the clock before it takes its queue's lock, so its stamp can be older than a report that missed it. */
    private static final long STAMP_SLACK_NANOS = 2_000_000_000;

    private final String process;
    private final Map<RevisionId, RevisionQueue> queues;
    private final EnvironmentWaker environments;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Map<RevisionId, ActiveDrains> drains = new HashMap<>();
    private final CompletableFuture<Void> ordersReceived = new CompletableFuture<>();
    private ScalerOrders last = ScalerOrders.NONE;
    private boolean reviewing;

    OrderHandler(
            String process,
            Map<RevisionId, RevisionQueue> queues,
            EnvironmentWaker environments,
            Clock clock,
            Scheduler scheduler) {
        this.environments = environments;
        this.process = process;
        this.queues = queues;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    void apply(ScalerOrders orders) {
        if (orders.epoch() < last.epoch() || (orders.epoch() == last.epoch() && orders.round() <= last.round())) {
            return;
        }
        long now = clock.nanos();
        Set<RevisionId> concerned = new LinkedHashSet<>(drains.keySet());
        concerned.addAll(last.revisions().keySet());
        concerned.addAll(orders.revisions().keySet());
        last = orders;
        for (RevisionId id : concerned) {
            RevisionOrder order = orders.revisions().getOrDefault(id, RevisionOrder.NONE);
            drains.computeIfAbsent(id, key -> new ActiveDrains()).apply(orders.epoch(), order);
            RevisionQueue queue = queues.get(id);
            if (queue != null) {
                queue.rejectFor(order.refuseNanos(), now);
            }
            review(id);
        }
        reviewLater();
        // A term's first orders are made before the scaler has heard what the other interceptors remember.
        if (orders.since().filter(stamp -> stamp.process().equals(process)).isPresent()) {
            ordersReceived.complete(null);
        }
    }

    CompletionStage<Void> ordersReceived() {
        return ordersReceived;
    }

    /** Gives a queue its workload, and keeps the drained instances out of rotation. */
    void update(RevisionQueue queue, Workload workload) {
        ActiveDrains some = drains.get(workload.id());
        queue.update(workload, some == null ? Set.of() : some.review(workload), clock.nanos());
        environments.update(queue, some != null && some.toZero());
    }

    void forget(RevisionId id) {
        drains.remove(id);
    }

    private void review(RevisionId id) {
        RevisionQueue queue = queues.get(id);
        if (queue != null) {
            update(queue, queue.workload());
        }
        drains.computeIfPresent(id, (key, some) -> some.isEmpty() ? null : some);
    }

    /** On its own timer, because a drain must end even if no scaler is left to send orders. */
    private void reviewLater() {
        if (!reviewing && !drains.isEmpty()) {
            reviewing = true;
            scheduler.after(ActiveDrains.TICK, () -> {
                reviewing = false;
                drains.values().forEach(ActiveDrains::tick);
                List.copyOf(drains.keySet()).forEach(this::review);
                reviewLater();
            });
        }
    }

    CountsReport report(Optional<ReportStamp> since, CountsReport.Stage stage) {
        long now = clock.nanos();
        long news = since.filter(stamp -> stamp.process().equals(process))
                .map(stamp -> now - stamp.nanos() + STAMP_SLACK_NANOS)
                .orElse(Long.MAX_VALUE);
        Map<RevisionId, RevisionCounts> counts = new HashMap<>();
        queues.forEach((id, queue) -> {
            RevisionCounts read = queue.counts(now);
            boolean recent = read.idleNanos().isPresent() && read.idleNanos().getAsLong() <= news;
            if (recent || read.held() + read.inFlight() > 0 || !read.busy().isEmpty()) {
                counts.put(id, read);
            }
        });
        Map<RevisionId, Set<DrainOrder>> inForce = new HashMap<>();
        drains.forEach((id, some) -> inForce.put(id, some.inForce()));
        return new CountsReport(new ReportStamp(process, now), stage, counts, inForce);
    }
}
