package io.wakeline.interceptor;

import io.wakeline.app.DependencyGraph;
import io.wakeline.app.DependencyReadiness;
import io.wakeline.hold.QueueListener;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.TrafficSplit;
import io.wakeline.route.RouteTable;
import io.wakeline.settings.Keys;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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
    private List<RevisionQueue> members = List.of();
    private Set<RevisionQueue> cleared = Set.of();
    private volatile Set<RevisionQueue> awaited = Set.of();
    private volatile DependencyReadiness<RevisionQueue> resolver = resolver(List.of(), RouteTable.of(List.of()));
    private boolean ticking;
    private boolean reviewPending;

    DependencyWaker(QueueListener listener, Clock clock, Scheduler scheduler) {
        this.listener = listener;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    void rerouted(Collection<RevisionQueue> queues, RouteTable<TrafficSplit> table) {
        resolver = resolver(queues, table);
        review();
    }

    /** Any thread may ask. */
    DependencyGraph needs() {
        return resolver.graph();
    }

    /** Whether a request waits for this queue by way of another. Any thread may ask. */
    boolean awaited(RevisionQueue queue) {
        return awaited.contains(queue);
    }

    /** Requests wait at this queue, and no instance is in rotation. Any thread may call. */
    void needsInstance(RevisionQueue queue) {
        if (queue.workload().settings().get(Keys.NEEDS).isEmpty()) {
            listener.wake(queue, "for a request", () -> mayWake(queue));
        } else {
            scheduler.execute(() -> {
                held.add(queue);
                review();
            });
        }
    }

    /** Wakes these members too, each after its needs, until the next call. */
    void wakeWithEnvironment(List<RevisionQueue> wanted) {
        members = wanted;
        review();
    }

    /** The one condition for every wake of a queue, since only the first of several at once is followed. */
    private boolean mayWake(RevisionQueue queue) {
        return cleared.contains(queue)
                ? queue.wakeable()
                : queue.needsWake() && needs().of(queue.id()).isEmpty();
    }

    /** Reviews once for a batch of changes. */
    void reviewSoon() {
        if (!reviewPending && !isIdle()) {
            reviewPending = true;
            scheduler.execute(() -> {
                reviewPending = false;
                review();
            });
        }
    }

    private boolean isIdle() {
        return held.isEmpty() && members.isEmpty() && cleared.isEmpty() && awaited.isEmpty();
    }

    private void review() {
        if (isIdle()) {
            return;
        }
        long now = clock.nanos();
        held.removeIf(queue -> queue.counts(now).held() == 0 || resolver.available(queue));
        Map<RevisionQueue, String> reasons = new LinkedHashMap<>();
        held.forEach(queue -> reasons.put(queue, "for a request"));
        members.forEach(queue -> reasons.putIfAbsent(queue, "with its environment"));
        resolver.neededBy(List.copyOf(reasons.keySet()), resolver::unmet)
                .forEach((needed, app) -> reasons.putIfAbsent(needed, "for " + app + ", which needs it"));
        Set<RevisionQueue> free = new LinkedHashSet<>(reasons.keySet());
        free.removeIf(queue -> !resolver.unmet(queue).isEmpty() || queue.isRejecting(now));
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

    private static DependencyReadiness<RevisionQueue> resolver(
            Collection<RevisionQueue> queues, RouteTable<TrafficSplit> routes) {
        return new DependencyReadiness<>(
                DependencyGraph.among(queues.stream().map(RevisionQueue::workload)),
                RevisionQueue::workload,
                RevisionQueue::isServing,
                app -> Optional.ofNullable(routes.find(app))
                        .map(TrafficSplit::serving)
                        .orElse(List.of()));
    }
}
