package io.wakeline.app;

import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.value.ErrorMessages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which apps each revision needs. A name that no app has, and a need that is part of a cycle or takes turns with another need, is a problem and is left
 * out, so that no request waits for what can never come. Immutable.
 */
public final class DependencyGraph {
    private final Map<RevisionId, List<AppId>> usable = new LinkedHashMap<>();
    private final Set<Problem> problems = new LinkedHashSet<>();

    public DependencyGraph(Collection<Revision> revisions) {
        List<Revision> dependants = revisions.stream()
                .filter(one -> !one.settings().get(Keys.NEEDS).isEmpty())
                .toList();
        Set<AppId> apps = dependants.isEmpty()
                ? Set.of()
                : revisions.stream().map(one -> one.id().app()).collect(Collectors.toSet());
        Map<AppId, Set<AppId>> edges = new HashMap<>();
        dependants.forEach(one -> edges.computeIfAbsent(one.id().app(), app -> new LinkedHashSet<>())
                .addAll(written(one)));
        CycleFinder cycles = new CycleFinder(edges);
        Map<AppId, String> takingTurns = dependants.isEmpty() ? Map.of() : ExclusiveNeeds.conflicts(revisions, edges);
        for (Revision revision : dependants) {
            AppId app = revision.id().app();
            List<AppId> good = new ArrayList<>();
            for (AppId needed : written(revision)) {
                Optional<String> fault = apps.contains(needed)
                        ? cycles.through(app, needed)
                                .map(way -> way + " is a cycle")
                                .or(() -> Optional.ofNullable(takingTurns.get(needed)))
                        : Optional.of(
                                "there is no app " + ErrorMessages.quote(needed.name()) + " here that Wakeline serves");
                fault.ifPresentOrElse(
                        why -> problems.add(new Problem(
                                app.toString(),
                                "needs: " + why + ", so it starts without waiting for " + needed.name(),
                                apps.contains(needed) && !takingTurns.containsKey(needed)
                                        ? Problem.Kind.ERROR
                                        : Problem.Kind.WARNING)),
                        () -> good.add(needed));
            }
            usable.put(revision.id(), List.copyOf(good));
        }
    }

    /** Of those that are not on their way out. */
    public static DependencyGraph among(Stream<Workload> workloads) {
        return new DependencyGraph(
                workloads.filter(one -> !one.retired()).map(Workload::revision).toList());
    }

    /** The apps that a revision names, whether or not they exist. */
    public static List<AppId> written(Revision revision) {
        return revision.settings().get(Keys.NEEDS).stream()
                .map(name -> new AppId(revision.id().app().namespace(), name))
                .toList();
    }

    /** The apps that must be ready before a revision starts. */
    public List<AppId> of(RevisionId id) {
        return usable.getOrDefault(id, List.of());
    }

    /** The revisions that name any. */
    public Set<RevisionId> dependants() {
        return Collections.unmodifiableSet(usable.keySet());
    }

    /** Each is addressed to an app. */
    public List<Problem> problems() {
        return List.copyOf(problems);
    }
}
