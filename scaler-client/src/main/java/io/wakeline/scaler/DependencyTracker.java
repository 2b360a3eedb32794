package io.wakeline.scaler;

import io.wakeline.app.AppId;
import io.wakeline.app.DependencyGraph;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.settings.Keys;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps needed apps up for as long as their dependants are, and holds a dependant back until they are ready. It works
 * from the counts of the round that it is in, so a sleep is called off by a request that any interceptor holds for a
 * dependant. Belongs to the scheduler.
 */
final class DependencyTracker {
    private final Map<RevisionId, RevisionScaler> revisions;
    private final Map<AppId, List<RevisionScaler>> needed = new LinkedHashMap<>();
    private final Set<RevisionScaler> involved = new LinkedHashSet<>();
    private DependencyGraph needs = DependencyGraph.NONE;
    private boolean stale = true;

    DependencyTracker(Map<RevisionId, RevisionScaler> revisions) {
        this.revisions = revisions;
    }

    /** A revision has come or gone, or has other settings. */
    void redeclared() {
        stale = true;
    }

    /** Before the governors decide. */
    void tie(CollectedCounts collected) {
        if (stale) {
            rebuild();
        }
        involved.forEach(revision -> revision.needs.neededBy = Optional.empty());
        Deque<RevisionScaler> open = new ArrayDeque<>();
        for (RevisionScaler revision : involved) {
            Workload workload = revision.workload();
            if (workload.replicas() > 0
                    || revision.needs.waiting()
                    || collected.of(workload.id()).held() > 0) {
                open.add(revision);
            } else if (!workload.instances().isEmpty()) {
                // It is still stopping, which keeps up what is up and wakes nothing.
                neededFor(revision).filter(one -> one.workload().replicas() > 0).forEach(one -> keep(one, revision));
            }
        }
        for (Set<RevisionScaler> seen = new HashSet<>(open); !open.isEmpty(); ) {
            RevisionScaler dependant = open.pop();
            neededFor(dependant).forEach(one -> {
                keep(one, dependant);
                if (seen.add(one)) {
                    open.add(one);
                }
            });
        }
    }

    /** After {@link #tie}: tells each dependant what it still waits for. */
    void holdBack(long now) {
        for (RevisionScaler revision : involved) {
            List<AppId> unmet = needs.of(revision.workload().id()).stream()
                    .filter(app -> serving(app).noneMatch(RevisionScaler::dependable))
                    .toList();
            boolean failFast = revision.workload().settings().get(Keys.FAIL_FAST);
            revision.needs.unmet = unmet.stream().map(AppId::name).toList();
            revision.needs.excused =
                    !unmet.isEmpty() && unmet.stream().flatMap(this::serving).noneMatch(RevisionScaler::missedBefore);
            revision.needs.broken = unmet.stream()
                    .filter(app -> serving(app)
                            .allMatch(one -> one.hopeless(failFast, now).isPresent()))
                    .flatMap(app -> serving(app)
                            .flatMap(one -> one.hopeless(failFast, now).stream())
                            .map(why -> "needs " + app.name() + ", which cannot start: " + why))
                    .findFirst();
        }
    }

    private static void keep(RevisionScaler one, RevisionScaler dependant) {
        one.needs.neededBy = one.needs.neededBy.or(
                () -> Optional.of(dependant.workload().id().app().name()));
    }

    private Stream<RevisionScaler> neededFor(RevisionScaler dependant) {
        return needs.of(dependant.workload().id()).stream().flatMap(this::serving);
    }

    private Stream<RevisionScaler> serving(AppId app) {
        return needed.getOrDefault(app, List.of()).stream().filter(RevisionScaler::hasTraffic);
    }

    private void rebuild() {
        stale = false;
        involved.forEach(revision -> revision.needs.loosen());
        involved.clear();
        needed.clear();
        needs = DependencyGraph.among(revisions.values().stream().map(RevisionScaler::workload));
        needs.dependants().forEach(id -> needs.of(id).forEach(app -> needed.putIfAbsent(app, new ArrayList<>())));
        revisions.forEach((id, revision) -> {
            List<RevisionScaler> siblings = needed.get(id.app());
            if (siblings != null) {
                siblings.add(revision);
            }
            if (siblings != null || !needs.of(id).isEmpty()) {
                involved.add(revision);
            }
        });
    }
}
