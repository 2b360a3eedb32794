package io.wakeline.interceptor;

import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.hold.AdmissionResult;
import io.wakeline.hold.QueueListener;
import io.wakeline.hold.RequestBudgets;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.TrafficSplit;
import io.wakeline.platform.Platform;
import io.wakeline.problem.Problem;
import io.wakeline.route.CurrentRoutes;
import io.wakeline.route.Fallbacks;
import io.wakeline.route.RouteTable;
import io.wakeline.scaler.rollout.RolloutStore;
import io.wakeline.slots.LendCall;
import io.wakeline.slots.LenderCandidate;
import io.wakeline.slots.SlotLender;
import io.wakeline.slots.SlotLoan;
import io.wakeline.slots.SlotRequest;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.ScalerOrders;
import io.wakeline.sync.SyncCall;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps a queue for each of the platform's revisions, and the routes that lead to them.
 *
 * <p>The queues' map belongs to the scheduler. The route table is immutable and swapped whole, once for a batch of
 * changes, so that a host which moves from one app to another is never without a route. A removed revision's queue
 * closes only after that swap, so that the requests it releases find their new route.
 */
public final class Interceptor implements Platform.Watcher, SyncCall, LendCall {
    private final String process;
    private final RequestBudgets budgets;
    private final QueueListener listener;
    private final QueueLifecycleListener observer;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Map<RevisionId, RevisionQueue> queues = new LinkedHashMap<>();
    private final OrderHandler orderHandler;
    private final SlotLender lender;
    private final RouteTableBuilder routing;
    private final DependencyWaker dependencies;
    private final EnvironmentWaker environments;
    private final CurrentRoutes<TrafficSplit> routes = new CurrentRoutes<>();
    private final Map<RevisionId, RevisionQueue> sharedQueues = new ConcurrentHashMap<>();
    private final List<CompletableFuture<Boolean>> awaitingOrders = new ArrayList<>();
    private Optional<LenderSelector> lenderSelector = Optional.empty();
    private volatile List<Problem> fallbackProblems = List.of();
    private boolean rerouting;
    private volatile CountsReport.Stage stage = CountsReport.Stage.SERVING;

    /** Makes an interceptor. {@code process} must differ from that of every other, past or present. */
    public Interceptor(
            String process,
            RequestBudgets budgets,
            RolloutStore rolloutStore,
            QueueListener listener,
            QueueLifecycleListener observer,
            Clock clock,
            Scheduler scheduler) {
        this.process = process;
        this.lender = new SlotLender(clock, scheduler);
        this.budgets = budgets;
        this.routing = new RouteTableBuilder(rolloutStore);
        this.listener = listener;
        this.dependencies = new DependencyWaker(listener, clock, scheduler);
        this.observer = observer;
        this.clock = clock;
        this.scheduler = scheduler;
        this.environments = new EnvironmentWaker(dependencies, clock, scheduler);
        this.orderHandler = new OrderHandler(process, queues, environments, clock, scheduler);
        rolloutStore.watch(app -> {
            if (routing.dependsOnRollout(app)) {
                reroute();
            }
        });
    }

    public RouteTable<TrafficSplit> routes() {
        return routes.get();
    }

    public Supplier<RouteTable<TrafficSplit>> currentRoutes() {
        return routes;
    }

    /** What is wrong with routes, needs, fallbacks and instances. Each problem names an app. */
    public List<Problem> problems() {
        return Stream.of(
                        routes().problems().stream(),
                        dependencies.needs().problems().stream(),
                        fallbackProblems.stream(),
                        sharedQueues.values().stream().flatMap(queue -> queue.problem().stream()))
                .flatMap(problems -> problems)
                .toList();
    }

    @Override
    public void changed(Workload workload) {
        scheduler.execute(() -> {
            RevisionQueue queue = queues.get(workload.id());
            if (queue == null) {
                queue = new RevisionQueue(workload, budgets, listener, this::requestWaits);
                queues.put(workload.id(), queue);
                sharedQueues.put(workload.id(), queue);
                observer.opened(queue);
                reroute();
            }
            Workload before = queue.workload();
            if (workload.redeclaredSince(before)
                    || !before.traits().claims().equals(workload.traits().claims())) {
                reroute();
            }
            orderHandler.update(queue, workload);
            if (lenderSelector.isPresent()) {
                lenderSelector.get().follow(queue);
            }
            dependencies.reviewSoon();
        });
    }

    private void requestWaits(RevisionQueue queue) {
        if (queue.workload().isMember()) {
            environments.requestWaits(queue);
        } else {
            dependencies.needsInstance(queue);
        }
    }

    @Override
    public void removed(RevisionId id) {
        scheduler.execute(() -> {
            orderHandler.forget(id);
            lenderSelector.ifPresent(selector -> selector.forget(id));
            sharedQueues.remove(id);
            RevisionQueue queue = queues.remove(id);
            if (queue != null) {
                environments.remove(queue);
                observer.closed(queue);
                reroute();
                scheduler.execute(() -> queue.close(AdmissionResult.REMOVED, clock.nanos()));
            }
        });
    }

    /** Completes once every change heard so far is in the routes. */
    public CompletionStage<Void> settled() {
        return scheduler.run(() -> {}).thenCompose(heard -> scheduler.run(() -> {}));
    }

    /**
     * Completes once a scaler has told this interceptor of the drains under way. Until then it could send a request to
     * an instance that is about to go, so one of several should wait for this before it reports ready. It should wait
     * only a few seconds, because traffic must not depend on the scaler.
     */
    public CompletionStage<Void> ordersReceived() {
        return orderHandler.ordersReceived();
    }

    /** Answers every held request, because Wakeline is about to stop. */
    public CompletionStage<Void> rejectHeld() {
        return scheduler.run(
                () -> queues.values().forEach(queue -> queue.close(AdmissionResult.SHUTTING_DOWN, clock.nanos())));
    }

    @Override
    public CompletionStage<CountsReport> sync(ScalerOrders orders) {
        return scheduler.call(() -> {
            orderHandler.apply(orders);
            if (orders.epoch() > 0) {
                // A little later, so that the report gets out first if the process is waiting to end.
                List.copyOf(awaitingOrders)
                        .forEach(waiter -> scheduler.after(Duration.ofMillis(50), () -> waiter.complete(true)));
                awaitingOrders.clear();
            }
            return orderHandler.report(orders.since(), stage);
        });
    }

    /**
     * Makes {@code max-concurrency} count the requests of other interceptors too. Call it at most once.
     *
     * @param candidates lists every interceptor, and always this one
     */
    public void shareSlots(Supplier<List<LenderCandidate>> candidates) {
        scheduler.execute(() -> {
            lenderSelector = Optional.of(new LenderSelector(process, candidates, clock, scheduler));
            queues.values().forEach(lenderSelector.get()::follow);
        });
    }

    @Override
    public CompletionStage<SlotLoan> lend(SlotRequest slotRequest) {
        return lender.lend(slotRequest);
    }

    /** Completes once a leader has called. */
    public CompletionStage<Boolean> nextOrders() {
        CompletableFuture<Boolean> called = new CompletableFuture<>();
        scheduler.execute(() -> awaitingOrders.add(called));
        return called;
    }

    /** Whether requests wait here for a revision, or for one that needs it. Any thread may ask. */
    public boolean holds(RevisionId id) {
        RevisionQueue queue = sharedQueues.get(id);
        return queue != null && (dependencies.awaited(queue) || queue.isHolding());
    }

    /** Says, in reports from now on, how far this interceptor has come in stopping. */
    public void setStage(CountsReport.Stage next) {
        stage = next;
    }

    private void reroute() {
        if (!rerouting) {
            rerouting = true;
            scheduler.execute(this::swapRoutes);
        }
    }

    private void swapRoutes() {
        rerouting = false;
        routes.set(routing.build(queues.values()));
        dependencies.rerouted(queues.values(), routes());
        routing.rerouteBypassed(clock.nanos());
        fallbackProblems = Fallbacks.problems(queues.values().stream()
                .map(RevisionQueue::workload)
                .filter(workload -> !workload.retired())
                .map(Workload::revision)
                .toList());
    }
}
