package io.wakeline.scaler.rollout;

import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.scaler.decide.RolloutRole;
import io.wakeline.settings.Keys;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * One app's revisions, with a role for each.
 *
 * <p>Revisions that compete for the same traffic form a group, in which one is active and the newest that has not
 * failed may be proving itself to replace it. Without weights the whole app is one group. With them, each name that
 * has a weight is one, and has several revisions only while a local edit rolls out.
 *
 * <p>What the revisions mean for each other is worked out once, so that asking about all of them takes linear time.
 */
public final class RevisionRoles {
    private static final Comparator<Workload> AGE = Comparator.comparingLong(
                    (Workload one) -> one.traits().creation().order())
            .thenComparing(one -> one.id().name().length())
            .thenComparing(one -> one.id().name());

    /**
     * The roles in one group.
     *
     * @param candidate the incumbent, if there is no other
     * @param unproven whether the incumbent loses the traffic if it cannot start
     * @param standby who would get it then
     */
    private record TrafficGroup(
            Workload incumbent, Workload candidate, boolean unproven, Optional<RevisionId> standby) {}

    private final List<Workload> revisions;
    private final RolloutState state;
    private final Map<String, Workload> latest;
    private final List<TrafficGroup> groups = new ArrayList<>();
    private final Map<RevisionId, TrafficGroup> groupOf = new HashMap<>();
    private final long totalWeight;
    private final Optional<RevisionId> primary;

    private RevisionRoles(
            List<Workload> revisions,
            Map<String, Workload> latest,
            Collection<List<Workload>> byTraffic,
            RolloutState state) {
        this.revisions = revisions;
        this.latest = latest;
        this.state = state;
        for (List<Workload> members : byTraffic) {
            TrafficGroup group = group(members);
            groups.add(group);
            members.forEach(one -> groupOf.put(one.id(), group));
        }
        totalWeight = groups.stream().mapToLong(one -> share(one.incumbent())).sum();
        primary = groups.stream()
                .map(TrafficGroup::incumbent)
                .max(Comparator.comparingInt(this::share).thenComparing(AGE.reversed()))
                .map(Workload::id);
    }

    /** Nearly every app has one revision, which has nothing to prove. This spares each round most of its work. */
    private RevisionRoles(Workload only) {
        Set<String> key = Set.of(RolloutState.key(only));
        revisions = List.of(only);
        latest = Map.of(only.id().name(), only);
        state = new RolloutState(key, key, Map.of());
        groups.add(new TrafficGroup(only, only, false, Optional.empty()));
        groupOf.put(only.id(), groups.get(0));
        totalWeight = share(only);
        primary = Optional.of(only.id());
    }

    /** Oldest first. */
    public List<Workload> revisions() {
        return revisions;
    }

    public RolloutState state() {
        return state;
    }

    /** Fits what was remembered to the revisions there are, and works out what is missing from what is running. */
    public static RevisionRoles of(Collection<Workload> workloads, RolloutState remembered) {
        if (workloads.size() == 1 && !workloads.iterator().next().retired()) {
            return new RevisionRoles(workloads.iterator().next());
        }
        List<Workload> revisions =
                workloads.stream().filter(one -> !one.retired()).sorted(AGE).toList();
        Set<String> active = new HashSet<>();
        Set<String> good = new HashSet<>();
        Map<String, String> failed = new HashMap<>();
        for (Workload revision : revisions) {
            String key = RolloutState.key(revision);
            if (revision.traits().template().equals(remembered.failed().get(key))) {
                failed.put(key, revision.traits().template());
            } else if (remembered.good().contains(key)) {
                good.add(key);
            }
        }
        Map<String, Workload> latest = new HashMap<>();
        revisions.forEach(revision -> latest.put(revision.id().name(), revision));
        Collection<List<Workload>> byTraffic = groupByTraffic(revisions, latest);
        for (List<Workload> members : byTraffic) {
            List<Workload> able = members.stream()
                    .filter(one -> !failed.containsKey(RolloutState.key(one)))
                    .toList();
            Workload chosen = able.stream()
                    .filter(one -> remembered.active().contains(RolloutState.key(one)))
                    .max(Comparator.comparing((Workload one) -> good.contains(RolloutState.key(one)))
                            .thenComparingInt(Workload::replicas)
                            .thenComparing(AGE))
                    .or(() -> newest(able, remembered::hadTrafficByName))
                    .or(() -> newest(able, one -> good.contains(RolloutState.key(one))))
                    .or(() -> newest(able, one -> one.ready() > 0))
                    .or(() -> newest(able, one -> true))
                    .orElse(members.get(members.size() - 1));
            active.add(RolloutState.key(chosen));
            failed.remove(RolloutState.key(chosen));
            // With nothing to fall back on there is nothing to prove. A weight gives traffic, and proves nothing.
            if (chosen.ready() > 0 || revisions.size() == 1 || (able.size() <= 1 && weight(chosen, latest) == 0)) {
                good.add(RolloutState.key(chosen));
            }
        }
        return new RevisionRoles(revisions, latest, byTraffic, new RolloutState(active, good, failed));
    }

    /**
     * The next step.
     *
     * @param missed revisions that have missed their progress deadline
     * @param sized revisions that have enough ready instances for the load of the one they would replace
     */
    public RevisionRoles advance(Predicate<Workload> missed, Predicate<Workload> sized) {
        Set<String> active = new HashSet<>(state.active());
        Set<String> good = new HashSet<>(state.good());
        Map<String, String> failed = new HashMap<>(state.failed());
        for (TrafficGroup group : groups) {
            Workload incumbent = group.incumbent();
            Workload candidate = group.candidate();
            // Requests wait for one that has traffic already, so it gets no more time once it plainly cannot start.
            boolean cannotStart =
                    incumbent.obstacle().isPresent() && incumbent.settings().get(Keys.FAIL_FAST);
            if (group.unproven() && (missed.test(incumbent) || cannotStart)) {
                failed.put(RolloutState.key(incumbent), incumbent.traits().template());
            } else if (!candidate.equals(incumbent) && missed.test(candidate)) {
                failed.put(RolloutState.key(candidate), candidate.traits().template());
            } else if (!candidate.equals(incumbent) && (sized.test(candidate) || incumbent.excludes(candidate))) {
                active.remove(RolloutState.key(incumbent));
                active.add(RolloutState.key(candidate));
            }
        }
        return of(revisions, new RolloutState(active, good, failed));
    }

    public RolloutRole role(Workload revision) {
        TrafficGroup group = groupOf.get(revision.id());
        if (group == null) {
            String removed = outgoing(revision) ? "replaced by its new definition" : "removed from the configuration";
            return idle(revision, false, revision.retired() ? removed : "its weight is 0");
        }
        Workload incumbent = group.incumbent();
        if (incumbent.id().equals(revision.id())) {
            int weight = share(revision);
            return group.unproven()
                    ? proving(weight, "has the traffic, and has yet to become ready")
                    : new RolloutRole(RolloutRole.Kind.SERVING, weight, false, false, "");
        }
        if (hasFailed(revision)) {
            String keeper = name(incumbent, revision);
            return idle(
                    revision,
                    false,
                    "it could not start, so " + keeper + " keeps the traffic; a change to it tries again");
        }
        Workload candidate = group.candidate();
        if (candidate.id().equals(revision.id())) {
            return proving(0, "proving itself, to replace " + name(incumbent, revision));
        }
        boolean standby = group.standby().equals(Optional.of(revision.id()));
        Workload successor = AGE.compare(revision, incumbent) < 0 ? incumbent : candidate;
        return idle(revision, standby, "replaced by " + name(successor, revision));
    }

    /** The revision whose traffic this one has, or would get. */
    public Optional<Workload> incumbentFor(Workload revision) {
        return Optional.ofNullable(groupOf.get(revision.id())).map(TrafficGroup::incumbent);
    }

    /** Of all that have traffic. */
    public long totalWeight() {
        return totalWeight;
    }

    /** Whether it has the most traffic, and is the oldest of those. */
    public boolean primary(Workload revision) {
        return primary.equals(Optional.of(revision.id()));
    }

    /** Whose routes count. Neither one that names no host nor one that never started may leave the app with no route. */
    public List<Workload> routing(List<Workload> withTraffic) {
        if (revisions.size() == 1 && withTraffic.size() == 1) {
            return withTraffic;
        }
        Predicate<Workload> hasHosts = one -> !one.settings().get(Keys.HOSTS).isEmpty();
        if (withTraffic.stream().anyMatch(hasHosts)) {
            return withTraffic;
        }
        return newest(revisions, hasHosts.and(this::isGood))
                .or(() -> newest(revisions, hasHosts))
                .map(List::of)
                .orElse(withTraffic);
    }

    /** Whether a later generation of the same name exists. */
    public boolean outgoing(Workload revision) {
        Workload last = latest.getOrDefault(revision.id().name(), revision);
        return !last.id().equals(revision.id()) && (revision.retired() || AGE.compare(last, revision) > 0);
    }

    private static RolloutRole proving(int weight, String why) {
        return new RolloutRole(RolloutRole.Kind.PROVING, weight, false, false, why);
    }

    private RolloutRole idle(Workload revision, boolean standby, String why) {
        boolean preview = !revision.retired()
                && !outgoing(revision)
                && !revision.settings().get(Keys.PREVIEW_HOSTS).isEmpty();
        return new RolloutRole(
                preview ? RolloutRole.Kind.PREVIEW : RolloutRole.Kind.RETIRED, 0, standby, hasFailed(revision), why);
    }

    private static String name(Workload other, Workload seenFrom) {
        if (!other.id().name().equals(seenFrom.id().name())) {
            return other.id().name();
        }
        return AGE.compare(other, seenFrom) > 0 ? "its new definition" : "its earlier definition";
    }

    private TrafficGroup group(List<Workload> members) {
        Workload incumbent = newest(members, one -> state.active().contains(RolloutState.key(one)))
                .orElseThrow();
        List<Workload> able = members.stream().filter(one -> !hasFailed(one)).toList();
        List<Workload> others =
                able.stream().filter(one -> !one.id().equals(incumbent.id())).toList();
        // One with a weight can lose the traffic only to an earlier generation.
        boolean unproven = !isGood(incumbent)
                && (weight(incumbent, latest) == 0 || others.stream().anyMatch(one -> AGE.compare(one, incumbent) < 0));
        Optional<Workload> fallback = newest(others, this::isGood).or(() -> newest(others, one -> true));
        Optional<RevisionId> standby = unproven ? fallback.map(Workload::id) : Optional.empty();
        return new TrafficGroup(incumbent, newest(able, one -> true).orElse(incumbent), unproven, standby);
    }

    private int share(Workload incumbent) {
        return Math.max(1, weight(incumbent, latest));
    }

    private boolean isGood(Workload revision) {
        return state.good().contains(RolloutState.key(revision));
    }

    private boolean hasFailed(Workload revision) {
        return state.failed().containsKey(RolloutState.key(revision));
    }

    private static Collection<List<Workload>> groupByTraffic(List<Workload> revisions, Map<String, Workload> latest) {
        Map<String, List<Workload>> byName = new LinkedHashMap<>();
        for (Workload revision : revisions) {
            if (weight(revision, latest) > 0) {
                byName.computeIfAbsent(revision.id().name(), name -> new ArrayList<>())
                        .add(revision);
            }
        }
        return byName.isEmpty() && !revisions.isEmpty() ? List.of(revisions) : byName.values();
    }

    /** A name's weight is that of its latest generation. */
    private static int weight(Workload revision, Map<String, Workload> latest) {
        Workload last = latest.getOrDefault(revision.id().name(), revision);
        return last.settings().get(Keys.WEIGHT).orElse(0);
    }

    private static Optional<Workload> newest(List<Workload> oldestFirst, Predicate<Workload> test) {
        return oldestFirst.stream().filter(test).reduce((older, newer) -> newer);
    }
}
