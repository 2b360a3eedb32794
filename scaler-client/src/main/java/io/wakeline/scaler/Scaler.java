package io.wakeline.scaler;

import io.vertx.core.json.JsonObject;
import io.wakeline.app.AppId;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.Crash;
import io.wakeline.platform.Leadership;
import io.wakeline.platform.Platform;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.scaler.collect.InterceptorHealth;
import io.wakeline.scaler.collect.Peer;
import io.wakeline.scaler.collect.ReportCollector;
import io.wakeline.scaler.manual.ManualOrder;
import io.wakeline.scaler.manual.ManualOrderTracker;
import io.wakeline.scaler.manual.ManualOrderValidator;
import io.wakeline.scaler.rollout.RolloutController;
import io.wakeline.scaler.source.DependencyTracker;
import io.wakeline.scaler.source.QueuePoller;
import io.wakeline.scaler.source.TurnTracker;
import io.wakeline.scaler.status.ActivityJson;
import io.wakeline.scaler.status.Overview;
import io.wakeline.scaler.status.RevisionStatus;
import io.wakeline.scaler.status.UndecidedStatuses;
import io.wakeline.sync.RevisionOrder;
import io.wakeline.sync.ScalerOrders;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The loop that collects counts and decides, in rounds: one a second while it leads, and one more whenever something
 * changes or someone asks.
 *
 * <p>All state belongs to the scheduler, and one round runs at a time. A round that throws is followed by the
 * next. A term starts knowing nothing but the workloads.
 */
public final class Scaler implements Platform.Watcher {
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final long LEAST_REST_NANOS = 2_000_000;

    private final Platform platform;
    private final Leadership leadership;
    private final Supplier<List<Peer>> directory;
    private final ScalerStores stores;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Map<RevisionId, Workload> workloads = new LinkedHashMap<>();
    private final RevisionScalers scalers = new RevisionScalers();
    private final List<CompletableFuture<Overview>> overviewRequests = new ArrayList<>();
    private final List<Runnable> afterRound = new ArrayList<>();
    private final DependencyTracker dependencies = new DependencyTracker(
            () -> scalers.all().stream().map(one -> one.needs).toList());
    private final TurnTracker turns;
    private ReportCollector collector;
    private @Nullable LeaderTerm term;
    private @Nullable RolloutController rolloutController;
    private volatile List<InterceptorHealth> health = List.of();
    private volatile Optional<Overview> latest = Optional.empty();
    private volatile Predicate<RevisionId> startsLazily = id -> false;
    private long rounds;
    private boolean running;
    private boolean wanted;

    public Scaler(
            Platform platform,
            Leadership leadership,
            Supplier<List<Peer>> directory,
            ScalerStores stores,
            Clock clock,
            Scheduler scheduler) {
        this.platform = platform;
        this.leadership = leadership;
        this.directory = directory;
        this.stores = stores;
        this.clock = clock;
        this.scheduler = scheduler;
        this.collector = new ReportCollector(directory, clock, scheduler);
        this.turns = new TurnTracker(
                () -> scalers.all().stream().map(one -> one.turn).toList(), scheduler, this::scheduleRound);
    }

    public void start() {
        stores.rollouts().watch(app -> {
            if (rolloutController != null) {
                rolloutController.stateChanged(app);
                scheduleRound();
            }
        });
        stores.orders().watch(this::scheduleRound);
        platform.watch(this);
        scheduler.execute(this::tick);
    }

    /** Names the revisions that do not wake their app to prove themselves, but wait until something else does. */
    public void proveOnlyWhenAwake(Predicate<RevisionId> which) {
        startsLazily = which;
    }

    /** Asks for a round soon: a request waits, a drain is done, or the leader has changed. */
    public void requestRound() {
        scheduler.execute(this::scheduleRound);
    }

    /** The interceptors by the last round, or none if this one does not lead. Any thread may ask. */
    public List<InterceptorHealth> health() {
        return leadership.epoch().isPresent() ? health : List.of();
    }

    /** The installation, by a round that starts after this call. */
    public CompletionStage<Overview> overview() {
        CompletableFuture<Overview> answer = new CompletableFuture<>();
        scheduler.execute(() -> {
            overviewRequests.add(answer);
            scheduleRound();
        });
        return answer;
    }

    /** The installation by the last round, if this one leads. It starts none, and any thread may ask. */
    public Optional<Overview> latest() {
        return leadership.epoch().isPresent() ? latest : Optional.empty();
    }

    /** Runs a task once a round has ended without an exception, which takes a second at most while all is well. */
    public void afterRound(Runnable task) {
        scheduler.execute(() -> afterRound.add(task));
    }

    /** What an app has been through, or all if it is empty. It tells nothing unless this one leads. */
    public CompletionStage<JsonObject> activity(String app) {
        return scheduler.call(() -> {
            JsonObject json = new ActivityJson(clock, stores.savings()::of, stores.savings()::total)
                    .of(scalers.activity(), app)
                    .put("known", term != null);
            json.put(
                    "leadingSince",
                    term == null
                            ? null
                            : term.began().truncatedTo(ChronoUnit.SECONDS).toString());
            if (term != null && app.contains("/")) {
                term.orders().toJson(AppId.parse(app), clock.wall()).ifPresent(order -> json.put("order", order));
            }
            return json;
        });
    }

    /** Stores a person's order, whether this one leads or not. It fails with an {@link OrderRefusedException}. */
    public CompletionStage<ManualOrder> place(AppId app, ManualOrder.Kind kind, Optional<Duration> keepAwake) {
        return checkApp(app)
                .thenCompose(known -> scheduler.call(() -> {
                    ManualOrderValidator.checkKind(app, kind, keepAwake.isPresent(), workloads.values());
                    return stores.orders().place(app, kind, keepAwake);
                }))
                .thenCompose(placed -> placed);
    }

    /** Each app's last order, as this interceptor has seen it stored. Any thread may ask. */
    public Map<AppId, ManualOrder> manualOrders() {
        return stores.orders().all();
    }

    /** Fails with an {@link OrderRefusedException} unless there is such an app or environment. */
    public CompletionStage<Void> checkApp(AppId app) {
        return scheduler.run(() -> ManualOrderValidator.check(app, workloads.values()));
    }

    @Override
    public void crashed(RevisionId id, Crash crash) {
        scheduler.execute(() -> scalers.crashed(id, crash, clock.nanos()));
    }

    @Override
    public void changed(Workload workload) {
        scheduler.execute(() -> {
            Workload before = workloads.put(workload.id(), workload);
            boolean redeclared = before == null || workload.redeclaredSince(before);
            if (redeclared) {
                invalidateSources();
            }
            if (term != null) {
                RevisionScaler revision = scalers.put(term, workload, false, clock.nanos());
                if (rolloutController != null && redeclared) {
                    rolloutController.changed(workload.id(), revision.member);
                }
            }
            scheduleRound();
        });
    }

    @Override
    public void removed(RevisionId id) {
        scheduler.execute(() -> {
            workloads.remove(id);
            scalers.remove(id);
            invalidateSources();
            collector.drop(id);
            if (term != null) {
                term.faults().forget(id);
                term.faults().forget(id.app());
            }
            if (rolloutController != null) {
                rolloutController.removed(id);
                scheduleRound();
            }
        });
    }

    private void invalidateSources() {
        dependencies.invalidate();
        turns.invalidate();
    }

    private void tick() {
        scheduler.after(PERIOD, this::tick);
        scheduleRound();
    }

    private void scheduleRound() {
        wanted = true;
        if (!running) {
            running = true;
            scheduler.execute(this::round);
        }
    }

    private void round() {
        wanted = false;
        List<CompletableFuture<Overview>> waiting = List.copyOf(overviewRequests);
        overviewRequests.clear();
        try {
            followLeadership();
            if (term == null && waiting.isEmpty()) {
                running = false;
                succeeded();
                return;
            }
            collector
                    .collect(term == null ? ScalerOrders.NONE : orders(term), collected -> finish(collected, waiting))
                    .whenComplete((over, thrown) -> {
                        if (thrown != null) {
                            failed(thrown, waiting);
                        }
                    });
        } catch (RuntimeException | Error e) {
            failed(e, waiting);
            throw e;
        }
    }

    private void succeeded() {
        List<Runnable> tasks = List.copyOf(afterRound);
        afterRound.clear();
        tasks.forEach(Runnable::run);
    }

    private void failed(Throwable thrown, List<CompletableFuture<Overview>> waiting) {
        scheduler.after(PERIOD, this::afterPause);
        waiting.forEach(answer -> answer.completeExceptionally(thrown));
    }

    private void followLeadership() {
        OptionalLong epoch = leadership.epoch();
        if (epoch.equals(term == null ? OptionalLong.empty() : OptionalLong.of(term.epoch()))) {
            return;
        }
        if (term != null) {
            term.queues().close();
        }
        scalers.clear();
        invalidateSources();
        stores.forgetTerm();
        health = List.of();
        latest = Optional.empty();
        collector = new ReportCollector(directory, clock, scheduler);
        term = null;
        rolloutController = null;
        epoch.ifPresent(this::beginTerm);
    }

    private void beginTerm(long epoch) {
        FaultIsolation faults = new FaultIsolation(scheduler);
        LeaderTerm next = new LeaderTerm(
                epoch,
                clock.wall(),
                platform,
                leadership,
                stores.histories(),
                new ManualOrderTracker(stores.orders(), scheduler),
                id -> startsLazily.test(id),
                new QueuePoller(platform.queues(), clock, scheduler),
                clock,
                scheduler,
                this::scheduleRound,
                faults,
                new AtomicLong());
        term = next;
        RolloutController rollouts = new RolloutController(platform, stores.rollouts(), faults::run);
        workloads.forEach((id, workload) ->
                faults.run(id, () -> rollouts.changed(id, scalers.put(next, workload, true, clock.nanos()).member)));
        rolloutController = rollouts;
    }

    private ScalerOrders orders(LeaderTerm current) {
        long now = clock.nanos();
        Map<RevisionId, RevisionOrder> orders = new HashMap<>();
        scalers.all().forEach(revision -> {
            RevisionOrder order = revision.order(now);
            if (!order.equals(RevisionOrder.NONE)) {
                orders.put(revision.workload().id(), order);
            }
        });
        return new ScalerOrders(current.epoch(), ++rounds, orders, Optional.empty());
    }

    private void finish(CollectedCounts collected, List<CompletableFuture<Overview>> waiting) {
        long now = clock.nanos();
        List<RevisionStatus> statuses = rolloutController == null
                ? UndecidedStatuses.of(workloads.values(), stores.rollouts(), collected)
                : decide(rolloutController, collected, now);
        Overview overview = new Overview(statuses, collected.interceptors(), term != null);
        latest = Optional.of(overview).filter(Overview::leading);
        waiting.forEach(answer -> answer.complete(overview));
        succeeded();
        // However much changes, rounds take no more than a third of the thread.
        scheduler.after(Duration.ofNanos(Math.max(LEAST_REST_NANOS, 2 * (clock.nanos() - now))), this::afterPause);
    }

    private List<RevisionStatus> decide(RolloutController rollouts, CollectedCounts collected, long now) {

        health = collected.interceptors();
        rollouts.assignRoles(now);
        dependencies.update(collected, now);
        turns.update(collected, now);
        ZonedDateTime wall = clock.wall().atZone(clock.zone());
        ManualOrderTracker orders = Objects.requireNonNull(term).orders();
        orders.beginRound(wall.toInstant(), now);
        List<RevisionStatus> statuses = scalers.step(collected, stores.damaged(), stores.savings(), now, wall);
        orders.endRound();
        stores.savings().endRound(now);
        for (RevisionScaler revision : scalers.all()) {
            wanted |= revision.hasNewOrders();
        }
        rollouts.advance(Objects.requireNonNull(term)::mayLower, now);
        return statuses;
    }

    private void afterPause() {
        running = false;
        if (wanted) {
            scheduleRound();
        }
    }
}
