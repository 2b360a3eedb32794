package io.wakeline.keda;

import io.vertx.grpc.common.GrpcStatus;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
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
    static final Duration MAX_AGE = Duration.ofSeconds(1);

    private final Supplier<CompletionStage<Overview>> overview;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Map<ScaledObjectTarget, Workload> workloads = new HashMap<>();
    private final Map<ScaledObjectTarget, Long> noticedAt = new HashMap<>();
    private final List<Runnable> waiting = new ArrayList<>();
    private final Map<RevisionId, RevisionStatus> statuses = new HashMap<>();
    private long askedAt;
    private long answeredAt;

    OverviewCache(Supplier<CompletionStage<Overview>> overview, Clock clock, Scheduler scheduler) {
        this.overview = overview;
        this.clock = clock;
        this.scheduler = scheduler;
        askedAt = clock.nanos() - MAX_AGE.toNanos();
        answeredAt = askedAt;
    }

    void changed(Workload workload) {
        workloads.put(ScaledObjectTarget.of(workload.id()), workload);
    }

    void removed(RevisionId id) {
        ScaledObjectTarget target = ScaledObjectTarget.of(id);
        Workload known = workloads.get(target);
        // A Deployment that moves to another app is added under its new id first.
        if (known != null && known.id().equals(id)) {
            workloads.remove(target);
            noticedAt.remove(target);
        }
    }

    /** The revision's settings, whoever owns its replicas. */
    Optional<Settings> settings(ScaledObjectTarget target) {
        return Optional.ofNullable(workloads.get(target)).map(Workload::settings);
    }

    /** The revision, if KEDA owns its replicas. */
    Optional<Workload> find(ScaledObjectTarget target) {
        return Optional.ofNullable(workloads.get(target)).filter(Workload::scaledByKeda);
    }

    /** The same, or a {@link CallRefusedException} that says what to change. */
    Workload require(ScaledObjectTarget target) {
        return find(target)
                .orElseThrow(() -> workloads.containsKey(target)
                        ? new CallRefusedException(
                                GrpcStatus.FAILED_PRECONDITION,
                                "Wakeline scales " + target + " itself; annotate it with wakeline.io/scaler: keda")
                        : new CallRefusedException(
                                GrpcStatus.NOT_FOUND,
                                "Wakeline serves no Deployment " + ErrorMessages.quote(target.revision())
                                        + " in the namespace " + ErrorMessages.quote(target.namespace())));
    }

    /** Notes that some interceptor holds a request. */
    void wakeNoticed(ScaledObjectTarget target) {
        noticedAt.put(target, clock.nanos());
    }

    /** Whether a wake notice has just shown it to be active, so that an answer need not wait for a leader who may be frozen. */
    boolean justNoticed(ScaledObjectTarget target) {
        Long at = noticedAt.get(target);
        return at != null && clock.nanos() - at < 2 * MAX_AGE.toNanos();
    }

    /** By the last overview, so call it from {@link #whenFresh}. */
    RevisionMetrics read(Workload workload) {
        ScaledObjectTarget target = ScaledObjectTarget.of(workload.id());
        Long at = noticedAt.get(target);
        long sleepAfter = workload.settings().get(Keys.SLEEP_AFTER).time().toNanos();
        RevisionMetrics.WakeNotice notice = RevisionMetrics.WakeNotice.NONE;
        if (at != null && (at - askedAt >= 0 || justNoticed(target))) {
            notice = RevisionMetrics.WakeNotice.SINCE_THE_COUNTS;
        } else if (at != null && clock.nanos() - at < sleepAfter) {
            notice = RevisionMetrics.WakeNotice.BEFORE_THE_COUNTS;
        }
        return RevisionMetrics.of(workload, Optional.ofNullable(statuses.get(workload.id())), notice);
    }

    void whenFresh(Runnable task) {
        long now = clock.nanos();
        if (now - answeredAt < MAX_AGE.toNanos()) {
            task.run();
            return;
        }
        waiting.add(task);
        if (waiting.size() == 1) {
            CompletableFuture.completedFuture(overview)
                    .thenCompose(Supplier::get)
                    .whenComplete((answer, failure) -> scheduler.execute(() -> store(answer, now)));
        }
    }

    private void store(@Nullable Overview answer, long began) {
        statuses.clear();
        if (answer != null) {
            answer.revisions().stream()
                    .flatMap(RevisionStatus::workloads)
                    .forEach(status -> statuses.put(status.id(), status));
        }
        askedAt = began;
        answeredAt = clock.nanos();
        waiting.forEach(scheduler::execute);
        waiting.clear();
    }
}
