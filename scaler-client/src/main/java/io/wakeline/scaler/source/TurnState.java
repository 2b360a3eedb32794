package io.wakeline.scaler.source;

import io.wakeline.app.Pause;
import io.wakeline.app.Workload;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.scaler.collect.RevisionUsage;
import io.wakeline.scaler.decide.Decision;
import io.wakeline.scaler.decide.Turn;
import io.wakeline.settings.Keys;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;

/** One revision's place among those of its {@code exclusive} name. Belongs to the scheduler. */
public final class TurnState {
    /** A client that sends one request after another leaves a shorter gap than this. */
    private static final long IDLE_NANOS = 250_000_000;

    private static final long SHORTEST_TURN_NANOS = 1_000_000_000;

    /** A browser that has the waiting page asks again after a second, and holds no request meanwhile. */
    private static final long RELOAD_NANOS = 3_000_000_000L;

    Turn turn = Turn.FREE;
    OptionalLong waitingSince = OptionalLong.empty();
    /** Whether work or a person waits for it. A {@code min-scale} or a schedule takes the turn from nobody. */
    boolean urgent;

    long startedAt;

    private final RevisionObserver observer;
    private final DependencyState needs;
    private final BooleanSupplier writing;
    private OptionalLong readyAt = OptionalLong.empty();
    /** The requests that it had when another first waited for it, less those that have ended since. */
    private OptionalDouble batch = OptionalDouble.empty();

    private long countedAt;

    /** {@code writing} says that a write of its size may have landed which its workload does not show yet. */
    public TurnState(RevisionObserver observer, DependencyState needs, BooleanSupplier writing, long now) {
        this.observer = observer;
        this.needs = needs;
        this.writing = writing;
        this.startedAt = now;
        update(workload(), now);
    }

    Workload workload() {
        return observer.workload();
    }

    public Turn turn() {
        return turn;
    }

    /** Call it before the observer has the change. */
    public void update(Workload next, long now) {
        if (next.replicas() == 0 || workload().replicas() == 0) {
            readyAt = OptionalLong.empty();
            batch = OptionalDouble.empty();
        }
        if (next.replicas() > 0 && workload().replicas() == 0) {
            startedAt = now;
            waitingSince = OptionalLong.empty();
        }
        if (next.replicas() > 0 && next.ready() > 0 && readyAt.isEmpty()) {
            readyAt = OptionalLong.of(now);
        }
    }

    /** Returns whether it has just joined or left the queue. */
    public boolean decided(Decision decision, boolean hasWork, long now) {
        urgent = hasWork;
        boolean waited = waitingSince.isPresent();
        boolean waits = workload().exclusive().isPresent()
                && workload().replicas() == 0
                && (decision.waitsFor() == Decision.Wait.TURN || decision.size().orElse(0) > 0);
        waitingSince = waits ? OptionalLong.of(waitingSince.orElse(now)) : OptionalLong.empty();
        return waits != waited;
    }

    /** Whether it has the turn, and would keep it if nobody asked. */
    boolean holds() {
        return workload().replicas() > 0 || workload().pause() == Pause.FROZEN;
    }

    /** Whether another would run beside it if that were started now. */
    boolean isInTheWay() {
        return holds() || !workload().instances().isEmpty() || writing.getAsBoolean();
    }

    /** An app whose calls Wakeline may not see, and would cut. */
    Optional<String> keptBy() {
        return needs.neededBy();
    }

    void nobodyWaits() {
        batch = OptionalDouble.empty();
    }

    /**
     * Whether its turn is over, given that another waits. It first serves the requests that it has, and takes new ones for
     * as long as its start took, so that under load at most half of the time goes to starts.
     */
    boolean isOver(CollectedCounts collected, long now) {
        Workload workload = workload();
        if (workload.replicas() == 0 || workload.cannotStart()) {
            return true;
        }
        RevisionUsage usage = collected.of(workload.id());
        int open = usage.held() + usage.inFlight();
        if (readyAt.isEmpty()) {
            return open == 0 && !urgent && !workload.runsOnce();
        }
        double ended = usage.load().completions() * (double) (collected.began() - countedAt) / 1e9;
        batch = OptionalDouble.of(batch.isPresent() ? batch.getAsDouble() - ended : open);
        countedAt = collected.began();
        long ready = readyAt.getAsLong();
        if (now - ready < RELOAD_NANOS
                && (workload.settings().get(Keys.WAITING_PAGE).isPresent()
                        || workload.settings().get(Keys.WAITING_PAGE_TEMPLATE).isPresent())) {
            return false;
        }
        boolean idle = open == 0 && !urgent && now - usage.lastActive().orElse(ready) >= IDLE_NANOS;
        boolean batchForwarded = usage.held() == 0 || batch.getAsDouble() < usage.inFlight() + 0.5;
        return idle || (batchForwarded && now - ready >= Math.max(SHORTEST_TURN_NANOS, ready - startedAt));
    }
}
