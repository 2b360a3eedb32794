package io.wakeline.keda;

import io.vertx.grpc.common.GrpcStatus;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.scaler.status.Overview;
import io.wakeline.scaler.status.RevisionStatus;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.ErrorMessages;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What this interceptor knows of the whole installation. However many calls KEDA makes, they share one overview a
 * second, and with no calls none is fetched. Belongs to the scheduler.
 */
final class OverviewCache {
    static final Duration FRESH = Duration.ofSeconds(1);

    private final Supplier<CompletionStage<Overview>> overview;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Map<ScaledObjectTarget, Workload> workloads = new HashMap<>();
    private final Map<ScaledObjectTarget, Long> knocks = new HashMap<>();
    private final List<Runnable> waiting = new ArrayList<>();
    private Map<RevisionId, RevisionStatus> statuses = Map.of();
    private long asked;
    private long answered;

    OverviewCache(Supplier<CompletionStage<Overview>> overview, Clock clock, Scheduler scheduler) {
        this.overview = overview;
        this.clock = clock;
        this.scheduler = scheduler;
        asked = clock.nanos() - FRESH.toNanos();
        answered = asked;
    }

    void changed(Workload workload) {
        workloads.put(ScaledObjectTarget.of(workload.id()), workload);
    }

    void removed(RevisionId id) {
        ScaledObjectTarget name = ScaledObjectTarget.of(id);
        Workload known = workloads.get(name);
        // A Deployment that moves to another app is added under its new id first.
        if (known != null && known.id().equals(id)) {
            workloads.remove(name);
            knocks.remove(name);
        }
    }

    /** The revision's settings, whoever owns its replicas. */
    Optional<Settings> settings(ScaledObjectTarget name) {
        return Optional.ofNullable(workloads.get(name)).map(Workload::settings);
    }

    /** The revision, if KEDA owns its replicas. */
    Optional<Workload> find(ScaledObjectTarget name) {
        return Optional.ofNullable(workloads.get(name))
                .filter(one -> one.traits().autoscaler() == WorkloadTraits.Autoscaler.KEDA);
    }

    /** The same, or a {@link CallRefusedException} that says what to change. */
    Workload require(ScaledObjectTarget name) {
        return find(name)
                .orElseThrow(() -> workloads.containsKey(name)
                        ? new CallRefusedException(
                                GrpcStatus.FAILED_PRECONDITION,
                                "Wakeline scales " + name + " itself; annotate it with wakeline.io/scaler: keda")
                        : new CallRefusedException(
                                GrpcStatus.NOT_FOUND,
                                "Wakeline serves no Deployment " + ErrorMessages.quote(name.revision())
                                        + " in the namespace " + ErrorMessages.quote(name.namespace())));
    }

    /** Notes that some interceptor holds a request. */
    void knock(ScaledObjectTarget name) {
        knocks.put(name, clock.nanos());
    }

    /** Whether a knock has just shown it to be active, so that an answer need not wait for a leader who may be frozen. */
    boolean justKnocked(ScaledObjectTarget name) {
        Long at = knocks.get(name);
        return at != null && clock.nanos() - at < 2 * FRESH.toNanos();
    }

    /** By the last overview, so call it from {@link #whenFresh}. */
    RevisionMetrics read(Workload workload) {
        ScaledObjectTarget name = ScaledObjectTarget.of(workload.id());
        Long at = knocks.get(name);
        long sleepAfter = workload.settings().get(Keys.SLEEP_AFTER).time().toNanos();
        RevisionMetrics.Knock knock = RevisionMetrics.Knock.NONE;
        if (at != null && (at - asked >= 0 || justKnocked(name))) {
            knock = RevisionMetrics.Knock.SINCE_THE_COUNTS;
        } else if (at != null && clock.nanos() - at < sleepAfter) {
            knock = RevisionMetrics.Knock.BEFORE_THE_COUNTS;
        }
        return RevisionMetrics.of(workload, Optional.ofNullable(statuses.get(workload.id())), knock);
    }

    void whenFresh(Runnable task) {
        long now = clock.nanos();
        if (now - answered < FRESH.toNanos()) {
            task.run();
            return;
        }
        waiting.add(task);
        if (waiting.size() == 1) {
            CompletableFuture.completedFuture(overview)
                    .thenCompose(Supplier::get)
                    .whenComplete((answer, failure) -> scheduler.execute(() -> enter(answer, now)));
        }
    }

    private void enter(@Nullable Overview answer, long began) {
        Map<RevisionId, RevisionStatus> next = new HashMap<>();
        if (answer != null) {
            answer.revisions().forEach(status -> next.put(status.id(), status));
        }
        statuses = next;
        asked = began;
        answered = clock.nanos();
        waiting.forEach(scheduler::execute);
        waiting.clear();
    }
}
