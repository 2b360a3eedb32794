package io.wakeline.peer;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.hold.QueueEntry;
import io.wakeline.hold.QueueListener;
import io.wakeline.hold.RequestBudgets;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.SharedBudget;
import io.wakeline.hold.TrackedInstance;
import io.wakeline.interceptor.Interceptor;
import io.wakeline.interceptor.QueueLifecycleListener;
import io.wakeline.scaler.rollout.RolloutStore;
import io.wakeline.settings.Settings;
import io.wakeline.state.FileStore;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.ScalerOrders;
import io.wakeline.time.ThreadScheduler;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** In this module because it is a real interceptor that leaves the idle revisions out. */
class ReportSizeTest implements QueueLifecycleListener, QueueListener {
    private final List<RevisionQueue> queues = new CopyOnWriteArrayList<>();

    @Test
    void onceTheScalerHasHeardOfThemIdleRevisionsCostNoBytes() {
        AtomicLong now = new AtomicLong();
        try (ThreadScheduler thread = new ThreadScheduler("interceptor")) {
            RequestBudgets budgets = new RequestBudgets(new SharedBudget(1 << 30), new SharedBudget(1 << 20));
            RolloutStore rolloutStore = new RolloutStore(new FileStore(Optional.empty()), false, thread);
            Interceptor interceptor = new Interceptor("p1", budgets, rolloutStore, this, this, now::get, thread);
            for (int i = 0; i < 1000; i++) {
                Revision revision = new Revision(RevisionId.of("shop", "app-" + i, "app-" + i), Settings.DEFAULTS);
                interceptor.changed(
                        new Workload(revision, 0, 1, List.of(), Optional.empty(), false, WorkloadTraits.of("v1")));
            }
            interceptor.settled().toCompletableFuture().join();
            for (RevisionQueue queue : queues) {
                QueueEntry entry = new QueueEntry(admission -> {}, true, 100, 0);
                queue.enqueue(entry, 0);
                if (!queue.id().name().equals("app-7")) {
                    queue.remove(entry, 0);
                }
            }
            now.set(TimeUnit.MINUTES.toNanos(1));

            CountsReport first =
                    interceptor.sync(ScalerOrders.NONE).toCompletableFuture().join();
            CountsReport next = interceptor
                    .sync(ScalerOrders.NONE.since(Optional.of(first.stamp())))
                    .toCompletableFuture()
                    .join();

            assertThat(first.counts()).hasSize(1000);
            assertThat(PeerJson.writeReport(first).length()).isLessThan(PeerProtocol.MAX_BYTES / 50);
            assertThat(next.counts()).containsOnlyKeys(RevisionId.of("shop", "app-7", "app-7"));
            assertThat(PeerJson.writeReport(next).length()).isLessThan(400);
        }
    }

    @Override
    public void opened(RevisionQueue queue) {
        queues.add(queue);
    }

    @Override
    public void closed(RevisionQueue queue) {}

    @Override
    public void coldStartEnded(RevisionQueue queue, long nanos) {}

    @Override
    public void wake(RevisionQueue queue, String why, BooleanSupplier needed) {}

    @Override
    public void drained(RevisionQueue queue) {}

    @Override
    public void unreachable(RevisionQueue queue, TrackedInstance tracked) {}

    @Override
    public void slowStartLimited(RevisionQueue queue, TrackedInstance tracked) {}

    @Override
    public void lacksSockets(RevisionQueue queue) {}
}
