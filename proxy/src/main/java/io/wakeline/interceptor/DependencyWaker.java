package io.wakeline.interceptor;

import io.wakeline.app.AppId;
import io.wakeline.app.DependencyGraph;
import io.wakeline.hold.QueueListener;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.TrafficSplit;
import io.wakeline.route.RouteTable;
import io.wakeline.settings.Keys;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Wakes what a revision needs before the revision itself, for one interceptor and with no need of the scaler. A needed
 * app counts as ready only while it is in rotation here, so one that is being put to sleep is woken again first.
 * Belongs to the scheduler.
 */
final class DependencyWaker {
    /** Changes of workloads bring a review at once. This is for drains, and for requests that have left. */
    private static final Duration TICK = Duration.ofMillis(100);

    private final QueueListener listener;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Set<RevisionQueue> held = new LinkedHashSet<>();
    private Set<RevisionQueue> cleared = Set.of();
    private volatile Set<RevisionQueue> awaited = Set.of();
    private volatile DependencyGraph needs = DependencyGraph.NONE;
    private RouteTable<TrafficSplit> routes = RouteTable.of(List.of());
    private boolean ticking;

    DependencyWaker(QueueListener listener, Clock clock, Scheduler scheduler) {
        this.listener = listener;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    void rerouted(Collection<RevisionQueue> queues, RouteTable<TrafficSplit> table) {
        needs = DependencyGraph.among(queues.stream().map(RevisionQueue::workload));
        routes = table;
        review();
    }

    /** Any thread may ask. */
    DependencyGraph needs() {
        return needs;
    }

    /** Whether a request waits for this gate by way of another. Any thread may ask. */
    boolean awaited(RevisionQueue queue) {
        return awaited.contains(queue);
    }

    /** Requests wait at this gate, and no instance is in rotation. Any thread may call. */
    void starved(RevisionQueue queue) {
        if (queue.workload().settings().get(Keys.NEEDS).isEmpty()) {
            listener.wake(queue, "for a request", () -> mayWake(queue));
        } else {
            scheduler.execute(() -> {
                held.add(queue);
                review();
            });
        }
    }

    /** The one condition for every wake of a gate, since only the first of several at once is followed. */
    private boolean mayWake(RevisionQueue queue) {
        return cleared.contains(queue)
                ? queue.wakeable()
                : queue.needsWake() && needs.of(queue.id()).isEmpty();
    }

    void review() {
        if (held.isEmpty() && cleared.isEmpty()) {
            return;
        }
        long now = clock.nanos();
        held.removeIf(queue -> queue.counts(now).held() == 0 || dependable(queue));
        Map<RevisionQueue, String> reasons = new LinkedHashMap<>();
        held.forEach(queue -> reasons.put(queue, "for a request"));
        Set<RevisionQueue> free = new LinkedHashSet<>();
        for (Deque<RevisionQueue> open = new ArrayDeque<>(held); !open.isEmpty(); ) {
            RevisionQueue queue = open.pop();
            List<RevisionQueue> unmet = needs.of(queue.id()).stream()
                    .map(this::serving)
                    .filter(queues -> queues.stream().noneMatch(DependencyWaker::dependable))
                    .flatMap(List::stream)
                    .toList();
            if (unmet.isEmpty() && !queue.isRejecting(now)) {
                free.add(queue);
            }
            for (RevisionQueue needed : unmet) {
                if (reasons.putIfAbsent(needed, "for " + queue.id().app().name() + ", which needs it") == null) {
                    open.add(needed);
                }
            }
        }
        Set<RevisionQueue> before = cleared;
        cleared = free;
        awaited = Set.copyOf(reasons.keySet());
        free.stream()
                .filter(queue -> !before.contains(queue) || queue.wakeable())
                .forEach(queue ->
                        listener.wake(queue, Objects.requireNonNull(reasons.get(queue)), () -> mayWake(queue)));
        if (!ticking && !held.isEmpty()) {
            ticking = true;
            scheduler.after(TICK, () -> {
                ticking = false;
                review();
            });
        }
    }

    /** A dependant reaches it by the platform's own ways, so it is not enough that our probes pass. */
    private static boolean dependable(RevisionQueue queue) {
        return queue.isServing() && queue.workload().confirmed() > 0;
    }

    private List<RevisionQueue> serving(AppId id) {
        TrafficSplit split = routes.find(id);
        return split == null ? List.of() : split.serving();
    }
}
