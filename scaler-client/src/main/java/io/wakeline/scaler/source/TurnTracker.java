package io.wakeline.scaler.source;

import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.scaler.decide.Turn;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds, before each round's decisions, which revision of each {@code exclusive} name may run. Only the scaler wakes
 * these, so this alone keeps them apart. Turns go to whichever has waited longest. Belongs to the scheduler.
 */
public final class TurnTracker {
    /** Nothing reports that an app has become idle, so rounds come this often while another waits for that. */
    private static final Duration RECHECK = Duration.ofMillis(100);

    private static final int MOST_NAMED = 3;

    private final Supplier<List<TurnState>> revisions;
    private final Scheduler scheduler;
    private final Runnable requestRound;
    private @Nullable Map<String, List<TurnState>> byName;
    private boolean recheckDue;

    public TurnTracker(Supplier<List<TurnState>> revisions, Scheduler scheduler, Runnable requestRound) {
        this.revisions = revisions;
        this.scheduler = scheduler;
        this.requestRound = requestRound;
    }

    /** A revision has come or gone, or has other settings. */
    public void invalidate() {
        byName = null;
    }

    public void update(CollectedCounts collected, long now) {
        if (byName == null) {
            Map<String, List<TurnState>> groups = new LinkedHashMap<>();
            for (TurnState revision : revisions.get()) {
                revision.workload()
                        .exclusive()
                        .ifPresentOrElse(
                                name -> groups.computeIfAbsent(name, first -> new ArrayList<>())
                                        .add(revision),
                                () -> revision.turn = Turn.FREE);
            }
            byName = groups;
        }
        byName.forEach((name, group) -> update(name, group, collected, now));
    }

    private void update(String name, List<TurnState> group, CollectedCounts collected, long now) {
        // Several hold it only if they were started by others, or have just been given the name.
        Optional<TurnState> holder = group.stream()
                .filter(TurnState::holds)
                .min(Comparator.comparing((TurnState one) -> !one.urgent)
                        .thenComparingLong(one -> one.startedAt - now));
        List<TurnState> waiting = group.stream()
                .filter(one -> one.waitingSince.isPresent() && !one.holds())
                .sorted(Comparator.comparing((TurnState one) -> !one.urgent)
                        .thenComparingLong(one -> one.waitingSince.orElseThrow() - now))
                .toList();
        List<TurnState> inTheWay = group.stream().filter(TurnState::isInTheWay).toList();
        Optional<TurnState> next = waiting.stream().findFirst();
        Optional<String> yields =
                holder.flatMap(one -> endOfTurn(name, one, next.filter(first -> first.urgent), collected, now));
        Map<TurnState, Integer> places = new HashMap<>();
        waiting.forEach(one -> places.put(one, places.size()));
        for (TurnState revision : group) {
            if (revision.holds()) {
                TurnState keeper = holder.orElseThrow();
                revision.turn = new Turn(
                        Optional.empty(),
                        keeper == revision
                                ? yields
                                : Optional.of(name + " is exclusive, and " + label(keeper) + " has it"));
            } else {
                Optional<TurnState> blocker = holder.or(
                        () -> inTheWay.stream().filter(one -> one != revision).findFirst());
                List<TurnState> ahead = waiting.subList(0, places.getOrDefault(revision, waiting.size()));
                boolean free = blocker.isEmpty() && ahead.isEmpty() && places.containsKey(revision);
                boolean asks = places.containsKey(revision)
                        || collected.of(revision.workload().id()).held() > 0;
                revision.turn = free
                        ? Turn.FREE
                        : new Turn(
                                Optional.of(describeWait(name, blocker, asks ? ahead : List.of())), Optional.empty());
            }
        }
    }

    /** Once a turn is over it stays so for as long as anyone waits, or a request could call the drain off. */
    private Optional<String> endOfTurn(
            String name, TurnState holder, Optional<TurnState> next, CollectedCounts collected, long now) {
        if (next.isEmpty() || holder.keptBy().isPresent()) {
            holder.nobodyWaits();
            return Optional.empty();
        }
        if (holder.turn.yieldsTo().isPresent() || holder.isOver(collected, now)) {
            return Optional.of("making way for " + label(next.get()) + ", which waits for " + name);
        }
        if (!recheckDue && holder.workload().ready() > 0) {
            recheckDue = true;
            scheduler.after(RECHECK, () -> {
                recheckDue = false;
                requestRound.run();
            });
        }
        return Optional.empty();
    }

    private static String describeWait(String name, Optional<TurnState> blocker, List<TurnState> ahead) {
        String has = blocker.map(one -> ", which " + label(one) + " has"
                        + one.keptBy()
                                .map(app -> " and keeps while " + app + " needs it")
                                .orElse(""))
                .orElse("");
        String after = ahead.stream().limit(MOST_NAMED).map(TurnTracker::label).collect(Collectors.joining(", "));
        return "waiting for " + name + has + (ahead.isEmpty() ? "" : "; after " + after)
                + (ahead.size() > MOST_NAMED ? " and " + (ahead.size() - MOST_NAMED) + " more" : "");
    }

    private static String label(TurnState revision) {
        return revision.workload().id().toString();
    }
}
