package io.wakeline.scaler.source;

import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.scaler.decide.Decision;
import io.wakeline.scaler.decide.StartAttempts;
import io.wakeline.scaler.decide.UnmetNeeds;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** What {@code needs} means for one revision in this round, as {@link DependencyTracker} found it. Belongs to the scheduler. */
public final class DependencyState {
    /** Longer than a round, and short enough to lapse soon if the scaler dies. */
    private static final long REFUSAL_NANOS = 3_000_000_000L;

    final RevisionObserver observer;
    final BooleanSupplier hasTraffic;
    final BooleanSupplier goingToSleep;
    Optional<String> neededBy = Optional.empty();
    Optional<String> pausedDependant = Optional.empty();
    boolean neededForAMember;
    List<List<DependencyState>> unmet = List.of();
    Optional<String> failure = Optional.empty();
    Optional<String> pastFailure = Optional.empty();
    private OptionalLong waitingSince = OptionalLong.empty();

    public DependencyState(RevisionObserver observer, BooleanSupplier hasTraffic, BooleanSupplier goingToSleep) {
        this.observer = observer;
        this.hasTraffic = hasTraffic;
        this.goingToSleep = goingToSleep;
    }

    Workload workload() {
        return observer.workload();
    }

    /** An app that needs it, and is up or about to be. */
    public Optional<String> neededBy() {
        return neededBy;
    }

    /** A paused app that needs it. */
    public Optional<String> pausedDependant() {
        return pausedDependant;
    }

    public UnmetNeeds unmet(long now) {
        return new UnmetNeeds(
                unmet.isEmpty()
                        ? List.of()
                        : unmet.stream()
                                .map(app -> app.get(0).workload().id().app().name())
                                .toList(),
                failure,
                pastFailure,
                now - waitingSince.orElse(now));
    }

    public void decided(Decision decision, long now) {
        waitingSince = decision.waits() ? OptionalLong.of(waitingSince.orElse(now)) : OptionalLong.empty();
    }

    /** Whether it would have been woken by now, but for its needs or its turn. */
    public boolean waiting() {
        return waitingSince.isPresent();
    }

    /** For how long the interceptors are to refuse its requests, because an app that it needs cannot start. */
    public long refuseNanos() {
        return failure.isPresent() && workload().replicas() == 0 ? REFUSAL_NANOS : 0;
    }

    /** Lets it and all that it waits for be tried again at once. Returns those that are up, and cannot start. */
    public List<RevisionId> forgetFailures() {
        Set<DependencyState> seen = new LinkedHashSet<>(Set.of(this));
        for (Deque<DependencyState> open = new ArrayDeque<>(seen); !open.isEmpty(); ) {
            DependencyState one = open.pop();
            one.observer.forgetFailure();
            one.failure = Optional.empty();
            one.pastFailure = Optional.empty();
            one.unmet.stream().flatMap(List::stream).filter(seen::add).forEach(open::add);
        }
        return seen.stream()
                .map(DependencyState::workload)
                .filter(one -> one.replicas() > 0 && one.obstacle().isPresent())
                .map(Workload::id)
                .toList();
    }

    /** Whether an app that it needs has failed, for now or for good. */
    public boolean failed() {
        return failure.isPresent() || pastFailure.isPresent();
    }

    /** Why it would probably not start if it were asked to. */
    Optional<String> lastFailure(long now) {
        return observer.attempts().failed()
                ? Optional.of(observer.attempts().cause())
                : cannotStart(true, now)
                        .or(() -> pastFailure.filter(why -> workload().replicas() == 0));
    }

    /** Why it is no use waiting for this one. */
    Optional<String> cannotStart(boolean failFast, long now) {
        if (workload().parked()) {
            return Optional.of("its owner keeps it at zero");
        }
        if (observer.attempts().pauseLeft(now) > 0 || observer.attempts().stage() == StartAttempts.Stage.OVERDUE) {
            return Optional.of(observer.attempts().cause());
        }
        return workload().replicas() == 0
                ? failure
                : workload().obstacle().filter(why -> failFast && workload().ready() == 0);
    }
}
