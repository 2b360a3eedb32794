package io.wakeline.interceptor;

import io.wakeline.app.AppId;
import io.wakeline.app.RevisionId;
import io.wakeline.app.RouteClaim;
import io.wakeline.app.Workload;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.TrafficSplit;
import io.wakeline.route.Route;
import io.wakeline.route.RouteTable;
import io.wakeline.scaler.decide.RolloutRole;
import io.wakeline.scaler.rollout.RevisionRoles;
import io.wakeline.scaler.rollout.RolloutState;
import io.wakeline.scaler.rollout.RolloutStore;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Builds the route table from the queues and the apps' rollout states. Routes are put in the order of their claims, so that
 * every interceptor settles a conflict the same way. Belongs to the scheduler.
 */
final class RouteTableBuilder {
    private record Ranked(long hostRank, long routeRank, Route<TrafficSplit> route) {}

    /** Which requests the routes lead to a queue, from the fewest to the most. */
    private enum Reach {
        NONE,
        PREVIEW,
        STANDBY,
        TRAFFIC
    }

    private final RolloutStore rolloutStore;

    /** What each app's rollout state was last taken to be, for when none is stored. */
    private Map<AppId, RolloutState> assumed = Map.of();

    private Map<RevisionQueue, Reach> reached = Map.of();
    private Set<AppId> withSeveralRevisions = Set.of();
    private List<RevisionQueue> bypassed = List.of();
    private long routeVersion;

    RouteTableBuilder(RolloutStore rolloutStore) {
        this.rolloutStore = rolloutStore;
    }

    RouteTable<TrafficSplit> build(Collection<RevisionQueue> queues) {
        routeVersion++;
        Map<AppId, Map<RevisionId, RevisionQueue>> apps = new LinkedHashMap<>();
        queues.forEach(queue -> apps.computeIfAbsent(queue.id().app(), id -> new LinkedHashMap<>())
                .put(queue.id(), queue));
        Map<AppId, RolloutState> states = new HashMap<>();
        Map<RevisionQueue, Reach> reach = new HashMap<>();
        Set<AppId> several = new HashSet<>();
        List<Ranked> ranked = new ArrayList<>();
        apps.forEach((id, revisions) -> {
            RolloutState remembered = rolloutStore.of(id).orElse(assumed.getOrDefault(id, RolloutState.UNKNOWN));
            List<Workload> workloads = new ArrayList<>(revisions.size());
            revisions.values().forEach(queue -> workloads.add(queue.workload()));
            RevisionRoles rollout = RevisionRoles.of(workloads, remembered);
            if (workloads.size() > 1) {
                several.add(id);
            }
            if (!rollout.revisions().isEmpty()) {
                states.put(id, rollout.state());
                add(rollout, revisions, reach, ranked);
            }
        });
        bypassed = queues.stream()
                .filter(queue ->
                        reach.getOrDefault(queue, Reach.NONE).compareTo(reached.getOrDefault(queue, Reach.NONE)) < 0
                                && states.containsKey(queue.id().app()))
                .toList();
        reached = reach;
        assumed = states;
        withSeveralRevisions = several;
        ranked.sort(Comparator.comparingLong(Ranked::hostRank)
                .thenComparingLong(Ranked::routeRank)
                .thenComparing(
                        one -> one.hostRank() == 0 ? "" : one.route().app().toString()));
        return RouteTable.of(ranked.stream().map(Ranked::route).toList());
    }

    /** Whether the last table would differ with another rollout state for the app. A sole revision has all the traffic. */
    boolean dependsOnRollout(AppId app) {
        return withSeveralRevisions.contains(app);
    }

    /** Empties the queues that the last build leads fewer requests to. Its table must be in use by now. */
    void rerouteBypassed(long now) {
        bypassed.forEach(queue -> queue.rerouteHeld(routeVersion, now));
    }

    private void add(
            RevisionRoles rollout,
            Map<RevisionId, RevisionQueue> queues,
            Map<RevisionQueue, Reach> reach,
            List<Ranked> ranked) {
        List<TrafficSplit.Share> shares = new ArrayList<>();
        List<Workload> active = new ArrayList<>();
        for (Workload revision : rollout.revisions()) {
            RolloutRole role = rollout.role(revision);
            RevisionQueue queue = Objects.requireNonNull(queues.get(revision.id()));
            if (role.weight() > 0) {
                active.add(revision);
            }
            if (role.weight() > 0 || role.standby()) {
                shares.add(new TrafficSplit.Share(queue, role.weight()));
                reach.put(queue, role.weight() > 0 ? Reach.TRAFFIC : Reach.STANDBY);
            }
        }
        Optional<String> revisionCookie = newest(active, Keys.STICKY_COOKIE);
        // Two revisions may each be valid, and still use one name for both.
        Optional<String> instanceCookie =
                newest(active, Keys.STICKY_INSTANCE).filter(name -> !revisionCookie.equals(Optional.of(name)));
        TrafficSplit split = new TrafficSplit(shares, revisionCookie, instanceCookie, routeVersion);
        rollout.routing(active).forEach(revision -> claim(revision, revision.settings(), split, true, ranked));
        for (Workload revision : rollout.revisions()) {
            List<String> previews = revision.settings().get(Keys.PREVIEW_HOSTS);
            if (!previews.isEmpty() && !rollout.outgoing(revision)) {
                RevisionQueue queue = Objects.requireNonNull(queues.get(revision.id()));
                reach.putIfAbsent(queue, Reach.PREVIEW);
                TrafficSplit preview = TrafficSplit.of(queue, routeVersion);
                claim(revision, Route.previews(revision.settings()), preview, false, ranked);
            }
        }
    }

    private static Optional<String> newest(List<Workload> oldestFirst, Setting<Optional<String>> cookie) {
        Optional<String> name = Optional.empty();
        for (Workload revision : oldestFirst) {
            Optional<String> own = revision.settings().get(cookie);
            name = own.isPresent() ? own : name;
        }
        return name;
    }

    private static void claim(
            Workload revision, Settings where, TrafficSplit target, boolean whole, List<Ranked> ranked) {
        AppId id = revision.id().app();
        List<RouteClaim> claims = new ArrayList<>(revision.traits().claims());
        claims.removeIf(claim -> !where.get(Keys.HOSTS).contains(claim.host())
                || !where.get(Keys.PATHS).contains(claim.path()));
        if (claims.isEmpty()) {
            // One machine has one owner, so its Compose projects may share hosts.
            String owner = revision.isContainer() ? "docker" : id.namespace();
            ranked.add(new Ranked(0, 0, new Route<>(id, where, target, whole, false, owner)));
        }
        for (RouteClaim claim : claims) {
            Settings one = where.with(Keys.HOSTS, List.of(claim.host())).with(Keys.PATHS, List.of(claim.path()));
            ranked.add(new Ranked(
                    claim.hostRank(), claim.routeRank(), new Route<>(id, one, target, whole, claim.unchecked())));
        }
    }
}
