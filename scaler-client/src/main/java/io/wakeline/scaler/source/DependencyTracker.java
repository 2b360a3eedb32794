package io.wakeline.scaler.source;

import io.wakeline.app.AppId;
import io.wakeline.app.DependencyGraph;
import io.wakeline.app.DependencyReadiness;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.settings.Keys;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds, before each round's decisions, which revisions are needed and which must wait for their needs. It works from
 * the counts of that round, so a sleep is called off by a request that any interceptor holds for a dependant. Belongs
 * to the scheduler.
 */
public final class DependencyTracker {
    private final Supplier<List<DependencyState>> revisions;
    private final Map<AppId, List<DependencyState>> neededApps = new HashMap<>();

    /** Those that need or are needed. The many others cost a round nothing. */
    private List<DependencyState> involved = List.of();

    private DependencyGraph amongRemoved = new DependencyGraph(List.of());
    private @Nullable DependencyReadiness<DependencyState> resolver;

    public DependencyTracker(Supplier<List<DependencyState>> revisions) {
        this.revisions = revisions;
    }

    /** A revision has come or gone, or has other settings. */
    public void invalidate() {
        resolver = null;
    }

    public void update(CollectedCounts collected, long now) {
        if (resolver == null) {
            resolver = rebuild();
        }
        findNeeded(resolver, collected);
        findPausedDependants(resolver);
        for (DependencyState revision : involved) {
            findUnmet(revision, resolver.unmet(revision), now);
        }
    }

    private void findNeeded(DependencyReadiness<DependencyState> rule, CollectedCounts collected) {
        List<DependencyState> wanted = new ArrayList<>();
        Map<DependencyState, String> neededBy = new HashMap<>();
        for (DependencyState revision : involved) {
            Workload workload = revision.workload();
            boolean isWanted = workload.replicas() > 0
                    || revision.waiting()
                    || collected.of(workload.id()).held() > 0;
            if (isWanted) {
                wanted.add(revision);
            }
            // One that is still stopping, or finishing its work after its removal, keeps up what is up and wakes
            // nothing.
            if (!workload.instances().isEmpty() && (workload.retired() || !isWanted)) {
                Stream<List<DependencyState>> needs = workload.retired()
                        ? DependencyGraph.written(workload.revision()).stream()
                                .map(app -> neededAfterRemoval(workload, app))
                        : rule.needsToRun(revision).stream();
                needs.flatMap(List::stream)
                        .filter(one -> one.workload().replicas() > 0)
                        .forEach(one -> neededBy.putIfAbsent(one, appName(revision)));
            }
        }
        // An app of its own is named before a member, since only its need keeps an environment awake.
        wanted.sort(Comparator.comparing(one -> one.workload().isMember()));
        rule.neededBy(wanted, rule::needs).forEach(neededBy::putIfAbsent);
        List<DependencyState> members =
                involved.stream().filter(one -> one.workload().isMember()).toList();
        Set<AppId> forMembers = rule.neededBy(members, rule::needs).keySet().stream()
                .map(one -> one.workload().id().app())
                .collect(Collectors.toSet());
        for (DependencyState revision : involved) {
            revision.neededBy = Optional.ofNullable(neededBy.get(revision));
            revision.neededForAMember = revision.neededBy
                    .filter(app -> forMembers.contains(
                            new AppId(revision.workload().id().app().namespace(), app)))
                    .isPresent();
        }
    }

    private void findPausedDependants(DependencyReadiness<DependencyState> rule) {
        involved.forEach(revision -> revision.pausedDependant = Optional.empty());
        for (DependencyState revision : involved) {
            if (revision.workload().paused()) {
                rule.needs(revision).stream()
                        .flatMap(List::stream)
                        .forEach(one -> one.pausedDependant = Optional.of(appName(revision)));
            }
        }
    }

    private static void findUnmet(DependencyState revision, List<List<DependencyState>> unmet, long now) {
        boolean failFast = revision.workload().settings().get(Keys.FAIL_FAST);
        revision.unmet = unmet;
        revision.failure = firstFailed(unmet, "cannot start", one -> one.cannotStart(failFast, now));
        revision.pastFailure = firstFailed(unmet, "has failed", one -> one.lastFailure(now));
        // Not for a need that has missed its own deadline, or neither would ever sleep.
        if (!unmet.isEmpty()
                && revision.failure.isEmpty()
                && unmet.stream()
                        .flatMap(List::stream)
                        .allMatch(one -> one.observer.attempts().failures() == 0)) {
            revision.observer.restartDeadline(now);
        }
    }

    /** Of the apps whose every revision has such a cause. */
    private static Optional<String> firstFailed(
            List<List<DependencyState>> apps, String verb, Function<DependencyState, Optional<String>> cause) {
        return apps.stream()
                .filter(app -> app.stream().allMatch(one -> cause.apply(one).isPresent()))
                .findFirst()
                .map(app -> "needs " + appName(app.get(0)) + ", which " + verb + ": "
                        + cause.apply(app.get(0)).orElseThrow());
    }

    private static String appName(DependencyState revision) {
        return revision.workload().id().app().name();
    }

    private DependencyReadiness<DependencyState> rebuild() {
        for (DependencyState revision : involved) {
            revision.neededBy = Optional.empty();
            revision.pausedDependant = Optional.empty();
            revision.unmet = List.of();
            revision.failure = Optional.empty();
            revision.pastFailure = Optional.empty();
        }
        List<DependencyState> all = revisions.get();
        DependencyGraph graph = DependencyGraph.among(all.stream().map(DependencyState::workload));
        neededApps.clear();
        graph.dependants().forEach(id -> graph.of(id).forEach(app -> neededApps.putIfAbsent(app, new ArrayList<>())));
        List<Revision> removed = all.stream()
                .map(DependencyState::workload)
                .filter(Workload::retired)
                .map(Workload::revision)
                .toList();
        amongRemoved = new DependencyGraph(removed);
        removed.stream()
                .flatMap(one -> DependencyGraph.written(one).stream())
                .forEach(app -> neededApps.putIfAbsent(app, new ArrayList<>()));
        involved = new ArrayList<>();
        for (DependencyState revision : all) {
            RevisionId id = revision.workload().id();
            List<DependencyState> siblings = neededApps.get(id.app());
            if (siblings != null) {
                siblings.add(revision);
            }
            if (siblings != null
                    || !graph.of(id).isEmpty()
                    || revision.workload().retired()) {
                involved.add(revision);
            }
        }
        return new DependencyReadiness<>(
                graph,
                DependencyState::workload,
                one -> one.workload().replicas() > 0 && !one.goingToSleep.getAsBoolean(),
                this::withTraffic);
    }

    /** An app that was removed with its dependant stays too, unless the two would then keep each other up for good. */
    private List<DependencyState> neededAfterRemoval(Workload dependant, AppId app) {
        List<DependencyState> serving = withTraffic(app);
        return serving.isEmpty() && amongRemoved.of(dependant.id()).contains(app)
                ? neededApps.getOrDefault(app, List.of()).stream()
                        .filter(one -> one.workload().retired())
                        .toList()
                : serving;
    }

    private List<DependencyState> withTraffic(AppId app) {
        return neededApps.getOrDefault(app, List.of()).stream()
                .filter(one -> one.hasTraffic.getAsBoolean())
                .toList();
    }
}
