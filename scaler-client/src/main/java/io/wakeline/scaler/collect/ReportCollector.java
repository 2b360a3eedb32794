package io.wakeline.scaler.collect;

import io.wakeline.app.RevisionId;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.DrainOrder;
import io.wakeline.sync.ScalerOrders;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends orders to every interceptor at once, and sums what they report.
 *
 * <p>All state belongs to the scheduler, and one collection runs at a time. It waits only for interceptors that
 * answered the last time, and for those only until a deadline. The others are called too, and rejoin when they answer.
 */
public final class ReportCollector {
    private static final Logger LOG = LoggerFactory.getLogger(ReportCollector.class);
    private static final Duration DEADLINE = Duration.ofMillis(500);

    private final Supplier<List<Peer>> directory;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Map<String, PeerState> states = new TreeMap<>();
    private final Map<String, InterceptorHealth.State> logged = new HashMap<>();
    private long rounds;
    private int revisionsInUse;

    /** Whether counts were taken in by a round that then threw, so that nobody saw them. */
    private boolean countsLost;

    /** {@code directory} lists the interceptors, this one included. One that it leaves out is gone for good. */
    public ReportCollector(Supplier<List<Peer>> directory, Clock clock, Scheduler scheduler) {
        this.directory = directory;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    /** Calls {@code done} once, later, on the scheduler. The result fails if that or the summing throws. */
    public CompletionStage<Void> collect(ScalerOrders orders, Consumer<CollectedCounts> done) {
        Round round = new Round(done);
        for (Peer peer : directory.get()) {
            PeerState state =
                    states.computeIfAbsent(peer.name(), name -> new PeerState(peer, rounds == 1, round.began));
            state.peer = peer;
            if (!state.calling) {
                round.call(state, orders);
            }
        }
        // One that is alone calls only itself, and is late only when its whole process is.
        if (round.awaited.isEmpty() || states.size() > 1) {
            scheduler.after(round.awaited.isEmpty() ? Duration.ZERO : DEADLINE, round::expire);
        }
        return round.over;
    }

    /** Frees what is remembered of a revision that is gone. */
    public void drop(RevisionId id) {
        states.values().forEach(state -> state.drop(id));
    }

    private final class Round {
        private final long number = ++rounds;
        private final long began = clock.nanos();
        private final Set<PeerState> awaited = new HashSet<>();
        private final CompletableFuture<Void> over = new CompletableFuture<>();
        private @Nullable Consumer<CollectedCounts> done;

        Round(Consumer<CollectedCounts> done) {
            this.done = done;
        }

        void call(PeerState state, ScalerOrders orders) {
            state.calling = true;
            if (!state.skipped) {
                awaited.add(state);
            }
            // Through a future, so that a call which throws is one that failed.
            CompletableFuture.completedFuture(state.peer)
                    .thenCompose(peer -> peer.sync().sync(orders.since(state.stamp())))
                    .whenComplete((report, failure) -> scheduler.execute(() -> answered(state, report)));
        }

        private void answered(PeerState state, @Nullable CountsReport report) {
            state.calling = false;
            state.skipped = true;
            try {
                if (report != null) {
                    state.record(report, clock.nanos());
                    state.answered = number;
                    // One that is always late stays skipped, or it would cost every other round its full deadline.
                    state.skipped = states.size() > 1 && clock.nanos() - began > DEADLINE.toNanos();
                }
            } finally {
                if (awaited.remove(state) && awaited.isEmpty()) {
                    expire();
                }
            }
        }

        void expire() {
            Consumer<CollectedCounts> waiting = done;
            if (waiting != null) {
                done = null;
                awaited.forEach(state -> state.skipped = true);
                try {
                    waiting.accept(collected(number, began));
                    countsLost = false;
                    over.complete(null);
                } catch (RuntimeException | Error e) {
                    countsLost = true;
                    over.completeExceptionally(e);
                    throw e;
                }
            }
        }
    }

    private CollectedCounts collected(long round, long began) {
        Set<String> present = new HashSet<>();
        for (Peer peer : directory.get()) {
            // One that has joined during the round has had no orders, and so counts as silent.
            states.computeIfAbsent(peer.name(), name -> new PeerState(peer, false, began)).peer = peer;
            present.add(peer.name());
        }
        Map<RevisionId, RevisionUsage> usage = new HashMap<>(2 * revisionsInUse);
        List<Map<RevisionId, Set<DrainOrder>>> drains = new ArrayList<>();
        List<Map<RevisionId, Set<DrainOrder>>> drainsOfDead = new ArrayList<>();
        List<String> silent = new ArrayList<>();
        List<InterceptorHealth> health = new ArrayList<>();
        boolean lost = countsLost;
        for (PeerState state : states.values()) {
            if (present.contains(state.peer.name())) {
                state.review(clock.nanos());
                health.add(state.health());
            } else {
                state.forget();
            }
            lost |= state.takeLost();
            state.readUsage().forEach((id, one) -> usage.merge(id, one, RevisionUsage::plus));
            if (state.counts()) {
                drains.add(state.drains());
                if (state.answered != round) {
                    silent.add(state.peer.name());
                }
            } else {
                drainsOfDead.add(state.drains());
            }
        }
        states.keySet().retainAll(present);
        revisionsInUse = usage.size();
        log(health, present);
        return new CollectedCounts(began, usage, drains, drainsOfDead, silent, lost, health);
    }

    private void log(List<InterceptorHealth> health, Set<String> present) {
        for (InterceptorHealth one : health) {
            InterceptorHealth.State before =
                    Objects.requireNonNullElse(logged.put(one.name(), one.state()), InterceptorHealth.State.HEALTHY);
            if (one.state() == InterceptorHealth.State.SKIPPED && before != one.state()) {
                LOG.warn("Interceptor {} does not answer. Nothing is lowered until it does, or is gone", one.name());
            } else if (before != one.state()) {
                LOG.info("Interceptor {} is {}", one.name(), one.state().name().toLowerCase(Locale.ROOT));
            }
        }
        for (String name : List.copyOf(logged.keySet())) {
            if (!present.contains(name)) {
                logged.remove(name);
                LOG.info("Interceptor {} is gone", name);
            }
        }
    }
}
