package io.wakeline.scaler.source;

import io.wakeline.app.BusyAnswer;
import io.wakeline.app.Instance;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.scaler.decide.KeptInstance;
import io.wakeline.settings.Keys;
import io.wakeline.sync.DrainOrder;
import io.wakeline.time.Scheduler;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The busy checks of one revision's instances in one term of the scaler. Belongs to the scheduler.
 *
 * <p>Instances are asked while the revision would be lowered, and stay in rotation meanwhile. Those answers decide the
 * size and which instances are drained. They cannot allow the removal, since a request may start a job just after one.
 * That takes a last check, which begins once the instance is drained and has no request.
 *
 * <p>An instance has at most one check under way, and no round waits for it.
 */
public final class BusyChecks {
    private final RevisionId id;
    private final BiFunction<RevisionId, String, CompletionStage<BusyAnswer>> check;
    private final Scheduler scheduler;
    private final Runnable requestRound;
    private final Consumer<String> warn;

    /** Empty for a revision that sleeps or has no check, which therefore costs a round nothing. */
    private Map<String, InstanceBusyState> instances = Map.of();

    private long progressDeadline;

    /** {@code check} asks one instance. */
    public BusyChecks(
            RevisionId id,
            BiFunction<RevisionId, String, CompletionStage<BusyAnswer>> check,
            Scheduler scheduler,
            Runnable requestRound,
            Consumer<String> warn) {
        this.warn = warn;
        this.id = id;
        this.check = check;
        this.scheduler = scheduler;
        this.requestRound = requestRound;
    }

    public void update(Workload workload, long now) {
        if (workload.instances().isEmpty() || !BusyAnswer.requiredBy(workload.settings())) {
            instances = Map.of();
            return;
        }
        progressDeadline = workload.settings().get(Keys.PROGRESS_DEADLINE).toNanos();
        Map<String, InstanceBusyState> next = new LinkedHashMap<>();
        for (Instance instance : workload.instances()) {
            if (!instance.terminating()) {
                InstanceBusyState state =
                        Objects.requireNonNullElseGet(instances.get(instance.id()), () -> new InstanceBusyState(now));
                state.setReady(instance.ready());
                next.put(instance.id(), state);
            }
        }
        instances = next;
    }

    /** The instances that are not known to be idle. */
    public List<KeptInstance> kept(long now) {
        if (instances.isEmpty()) {
            return List.of();
        }
        List<KeptInstance> kept = new ArrayList<>();
        instances.forEach(
                (instance, state) -> state.kept(instance, progressDeadline, now).ifPresent(kept::add));
        return kept;
    }

    public Set<String> keptIds(long now) {
        return kept(now).stream().map(KeptInstance::id).collect(Collectors.toSet());
    }

    /** Takes in a round's reports, and the drain that was ordered for it. */
    public void observe(@Nullable DrainOrder drain, CollectedCounts collected) {
        if (instances.isEmpty()) {
            return;
        }
        boolean confirmed = drain != null && !collected.countsLost() && collected.confirms(id, drain);
        Set<String> drained = drain != null && confirmed ? drain.instances() : Set.of();
        Map<String, Integer> inFlight = confirmed ? collected.of(id).busy() : Map.of();
        instances.forEach((instance, state) -> {
            state.setQuietUnder(drained.contains(instance) && !inFlight.containsKey(instance) ? drain : null);
            state.hasRequests = inFlight.containsKey(instance);
        });
    }

    /** Whether each drained instance is idle by its last check, apart from those that requests still keep. */
    public boolean allowsRemoval(DrainOrder drain, long now) {
        Set<String> kept = keptIds(now);
        return drain.instances().stream().allMatch(instance -> {
            InstanceBusyState state = instances.get(instance);
            return state == null || state.hasRequests || (state.answeredWhileQuiet() && !kept.contains(instance));
        });
    }

    /** Starts the checks that are due. If answers are not {@code wanted}, it forgets those that it has. */
    public void ask(boolean wanted, long now) {
        if (instances.isEmpty()) {
            return;
        }
        instances.forEach((instance, state) -> {
            if (!wanted) {
                state.forget();
            } else if (state.due(now)) {
                start(instance, state, now);
            }
        });
    }

    private void start(String instance, InstanceBusyState state, long now) {
        state.began(now);
        // Through a future, so that a call which throws is one that failed.
        CompletableFuture.completedFuture(instance)
                .thenCompose(one -> check.apply(id, one))
                .exceptionally(failure -> BusyAnswer.unknown("the check failed: " + failure.getCause()))
                .thenAccept(answer -> scheduler.execute(() -> answered(instance, state, answer)));
    }

    private void answered(String instance, InstanceBusyState state, BusyAnswer answer) {
        if (state.answered(answer)) {
            requestRound.run();
        }
        if (state.takeWarning(answer)) {
            warn.accept("instance " + instance + " is kept, because its busy check is unknown: " + answer.cause());
        }
    }
}
