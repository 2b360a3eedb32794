package io.wakeline.hold;

import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.problem.Problem;
import io.wakeline.slots.SlotDemand;
import io.wakeline.sync.RevisionCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where one revision's requests wait for a slot on an instance.
 *
 * <p>One lock guards the line, the rotation and the totals. Nothing is called back under it: each change gathers what
 * it has to tell and tells it after unlocking. Whenever the lock is free, either the line is empty or there is no slot
 * or socket to take, so nobody can overtake a waiter. When a deadline and a grant meet, whichever reaches the request's own thread
 * first wins, and {@link #leave} frees whatever the ticket has by then.
 */
public final class RevisionQueue {

    /** Whether something waits here in place of requests that were sent the waiting page. */
    public final AtomicBoolean stoodIn = new AtomicBoolean();

    private final Object lock = new Object();
    private final RevisionId id;
    private final QueueListener listener;
    private final Consumer<RevisionQueue> onStarved;
    private final ColdStartTimer coldStart = new ColdStartTimer();

    private final BudgetUsage usage;
    private final InstanceRotation rotation = new InstanceRotation();
    private final SlotAssigner assigner;
    private final RejectionState rejection = new RejectionState();
    private volatile @Nullable Runnable onChange;
    private volatile Workload workload;
    private volatile RequestLimits limits;

    private boolean pacing;
    private boolean retryDue;

    /** The edition of the route table that last took requests away from this revision. */
    private long bypassedIn;

    /** {@code onStarved} hears that requests wait and no instance is in rotation. */
    public RevisionQueue(
            Workload workload, RequestBudgets budgets, QueueListener listener, Consumer<RevisionQueue> onStarved) {
        this.onStarved = onStarved;
        this.id = workload.id();
        this.listener = listener;
        this.usage = new BudgetUsage(budgets);
        this.assigner = new SlotAssigner(rotation, usage);
        this.workload = workload;
        this.limits = RequestLimits.of(workload.settings());
        rotation.update(workload, Set.of());
    }

    public RevisionId id() {
        return id;
    }

    public Workload workload() {
        return workload;
    }

    public RequestLimits limits() {
        return limits;
    }

    /** Admits a new request. After {@code HELD} its holder hears once more. */
    public AdmissionResult enter(QueueEntry entry, long now) {
        AdmissionResult admission;
        boolean firstToStarve;
        boolean needsRetry;
        synchronized (lock) {
            assigner.arrive(entry, now);
            if (pacing && assigner.held() == 0) {
                pacing = false;
                rotation.endPacing();
            }
            AdmissionResult refusal = entry.routeVersion < bypassedIn ? AdmissionResult.REMOVED : refusal(now);
            admission = refusal != null ? refusal : assigner.admit(entry, limits, now);
            if (admission == AdmissionResult.HELD && workload.ready() == 0) {
                coldStart.requested(entry, workload, now);
            }
            firstToStarve = admission == AdmissionResult.HELD && assigner.held() == 1 && rotation.isEmpty();
            needsRetry = admission == AdmissionResult.HELD && needsRetry();
        }
        if (firstToStarve) {
            onStarved.accept(this);
        }
        if (needsRetry) {
            listener.lacksSockets(this);
        }
        tell(List.of());
        return admission;
    }

    /** Frees whatever the ticket has: a slot, a place in the line, or nothing. */
    public void leave(QueueEntry entry, long now) {
        List<Runnable> news = List.of();
        synchronized (lock) {
            TrackedInstance emptied = assigner.leave(entry, now);
            if (workload.replicas() == 0 && assigner.held() == 0) {
                coldStart.end(now);
            }
            if (assigner.held() > 0 || emptied != null) {
                news = new ArrayList<>(2);
                dispatch(refusal(now), news, now);
                if (emptied != null) {
                    news.add(() -> listener.drained(this));
                }
            }
        }
        tell(news);
    }

    /** Sets what a request's body takes. Returns false, and changes nothing, if there is no memory for that. */
    public boolean chargeBody(QueueEntry entry, int bytes) {
        synchronized (lock) {
            return usage.resizeBody(entry, bytes);
        }
    }

    /** An ignored request has its response, and a long one must not keep its instance from being removed. */
    public void expend(QueueEntry entry, long now) {
        change(now, news -> {
            if (assigner.expend(entry)) {
                news.add(() -> listener.drained(this));
            }
        });
    }

    /** Gives a slot back and returns to the head of the line. The holder hears once more, maybe at once. */
    public void requeue(QueueEntry entry, boolean unreachable, long now) {
        change(now, news -> {
            TrackedInstance tracked = entry.tracked();
            if (unreachable && !tracked.unreachable) {
                rotation.reachable(tracked, false);
                news.add(() -> listener.unreachable(this, tracked));
            }
            assigner.requeue(entry, now);
            dispatch(refusal(now), news, now);
            if (entry.place == QueueEntry.Place.HELD && entry.routeVersion < bypassedIn) {
                assigner.leave(entry, now);
                news.add(() -> entry.holder.decided(entry, AdmissionResult.REMOVED));
            }
        });
    }

    /** Takes on the platform's view, and keeps exactly the {@code drained} instances out of rotation. */
    public void update(Workload next, Set<String> drained, long now) {
        change(now, news -> {
            coldStart
                    .see(workload, next, assigner.held() > 0, now)
                    .ifPresent(took -> news.add(() -> listener.warmed(this, took)));
            if (!next.settings().equals(workload.settings())) {
                limits = RequestLimits.of(next.settings());
            }
            workload = next;
            for (TrackedInstance added : rotation.update(next, drained)) {
                if (assigner.held() > 0 && limits.maxConcurrency() == Integer.MAX_VALUE) {
                    pace(added, limits.firstPace(), news);
                }
            }
        });
    }

    /** Doubles what a new instance may take of the backlog. */
    public void quicken(TrackedInstance tracked, long now) {
        change(now, news -> {
            if (tracked.pace < Integer.MAX_VALUE) {
                pace(tracked, (int) Math.min(2L * tracked.pace, Integer.MAX_VALUE), news);
            }
        });
    }

    private void pace(TrackedInstance tracked, int pace, List<Runnable> news) {
        pacing = true;
        tracked.pace = pace;
        news.add(() -> listener.paced(this, tracked));
    }

    /** Serves the line again, after {@link QueueListener#lacksSockets}. */
    public void retry(long now) {
        change(now, news -> retryDue = false);
    }

    /** True once for each {@link #retry}. */
    private boolean needsRetry() {
        boolean needs = !retryDue && assigner.awaitsSockets();
        retryDue |= needs;
        return needs;
    }

    /** Refuses requests as failing for this long, unless an instance can take them. */
    public void refuseFor(long nanos, long now) {
        change(now, news -> rejection.order(nanos, now));
    }

    public void reachable(TrackedInstance tracked, long now) {
        change(now, news -> rotation.reachable(tracked, true));
    }

    /** Refuses held and later requests with this verdict. Those in flight go on. */
    public void close(AdmissionResult admission, long now) {
        change(now, news -> {
            if (rejection.close(admission)) {
                usage.close();
            }
        });
    }

    /**
     * Sends the held requests to be routed again, because that edition of the routes leads some of them
     * elsewhere. One that an earlier edition leads here later on is sent after them.
     */
    public void turnOut(long routeVersion, long now) {
        change(now, news -> {
            bypassedIn = routeVersion;
            dispatch(AdmissionResult.REMOVED, news, now);
        });
    }

    public boolean refuses(long now) {
        synchronized (lock) {
            return refusal(now) != null;
        }
    }

    /** Whether the platform still offers this instance. */
    public boolean offers(TrackedInstance tracked) {
        synchronized (lock) {
            return tracked.ready && rejection.isOpen();
        }
    }

    public boolean needsWake() {
        synchronized (lock) {
            return assigner.held() > 0 && wakeable();
        }
    }

    /** Also true when no ready instance will take a request, since the view may be behind a sleep that has landed. */
    public boolean wakeable() {
        synchronized (lock) {
            return rotation.isEmpty()
                    && (workload.replicas() == 0 || workload.ready() > 0)
                    && workload.traits().autoscaler() != WorkloadTraits.Autoscaler.KEDA;
        }
    }

    /** Whether an instance is in rotation. */
    public boolean serving() {
        synchronized (lock) {
            return !rotation.isEmpty();
        }
    }

    /** Whether it is awake and has no instance that takes requests. */
    public boolean down() {
        synchronized (lock) {
            return rotation.down(workload);
        }
    }

    /** What requests have shown to be wrong with the app. */
    public Optional<Problem> problem() {
        synchronized (lock) {
            return rotation.firstThatStrays()
                    .map(tracked -> new Problem(id.app().toString(), tracked.strayProblem()));
        }
    }

    public ColdStartTimer.Progress progress(long now) {
        synchronized (lock) {
            return coldStart.progress(now);
        }
    }

    public RevisionCounts counts(long now) {
        synchronized (lock) {
            return coldStart.explain(assigner.counts(now), now);
        }
    }

    /** Runs {@code task}, on any thread, after whatever may have changed the gate's {@link #demand}. */
    public void onChange(@Nullable Runnable task) {
        onChange = task;
    }

    /** While a gate borrows, its only slots are those given to {@link #spend}. Its own cap applies in any case. */
    public void borrow(boolean borrows, long now) {
        change(now, news -> rotation.borrow(borrows));
    }

    public SlotDemand demand(long now) {
        synchronized (lock) {
            return assigner.demand(limits.maxConcurrency(), now);
        }
    }

    /** Gives borrowed slots, by instance id, to the requests that wait now. The rest lapse. */
    public void spend(Map<String, Integer> slots, long now) {
        change(now, news -> {
            rotation.offer(slots);
            dispatch(refusal(now), news, now);
            rotation.offer(Map.of());
        });
    }

    private interface Change {
        void apply(List<Runnable> news);
    }

    private void change(long now, Change change) {
        List<Runnable> news = new ArrayList<>();
        synchronized (lock) {
            boolean starvedBefore = starved();
            Workload before = workload;
            change.apply(news);
            dispatch(refusal(now), news, now);
            if (starved()
                    && (!starvedBefore
                            || before.replicas() != workload.replicas()
                            || before.ready() != workload.ready())) {
                news.add(() -> onStarved.accept(this));
            }
        }
        tell(news);
    }

    private void tell(List<Runnable> news) {
        news.forEach(Runnable::run);
        Runnable task = onChange;
        if (task != null) {
            task.run();
        }
    }

    private boolean starved() {
        return assigner.held() > 0 && rotation.isEmpty();
    }

    private void dispatch(@Nullable AdmissionResult refusal, List<Runnable> news, long now) {
        assigner.dispatch(refusal, limits.maxConcurrency(), news, now);
        if (needsRetry()) {
            news.add(() -> listener.lacksSockets(this));
        }
    }

    private @Nullable AdmissionResult refusal(long now) {
        return rejection.admission(workload, !rotation.isEmpty(), now);
    }
}
