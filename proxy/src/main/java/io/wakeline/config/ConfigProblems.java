package io.wakeline.config;

import io.wakeline.app.AppId;
import io.wakeline.app.DependencyGraph;
import io.wakeline.app.Revision;
import io.wakeline.problem.Problem;
import io.wakeline.route.Fallbacks;
import io.wakeline.route.Route;
import io.wakeline.route.RouteTable;
import io.wakeline.settings.Keys;
import io.wakeline.settings.SettingConflicts;
import io.wakeline.settings.value.Protocol;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the faults of a valid file: those that do not stop the other apps from running. */
final class ConfigProblems {
    private ConfigProblems() {}

    static List<Problem> settingWarnings(Revision revision) {
        return SettingConflicts.warnings(revision.settings()).stream()
                .map(conflict -> new Problem(revision.id().toString(), conflict.toString()))
                .toList();
    }

    static List<Problem> of(List<Revision> revisions) {
        List<Problem> problems = new ArrayList<>();
        List<Route<Revision>> routes = new ArrayList<>();
        Set<AppId> reachable = revisions.stream()
                .filter(one -> !one.settings().get(Keys.HOSTS).isEmpty()
                        || one.settings().get(Keys.LISTEN).isPresent()
                        || one.settings().get(Keys.QUEUE).isPresent())
                .map(one -> one.id().app())
                .collect(Collectors.toCollection(HashSet::new));
        revisions.forEach(revision -> reachable.addAll(DependencyGraph.written(revision)));
        revisions.forEach(revision -> Fallbacks.of(revision).ifPresent(reachable::add));
        for (Revision revision : revisions) {
            String name = revision.id().toString();
            List<String> previews = revision.settings().get(Keys.PREVIEW_HOSTS);
            if (!previews.isEmpty()) {
                routes.add(new Route<>(revision.id().app(), Route.previews(revision.settings()), revision));
            }
            routes.add(new Route<>(revision.id().app(), revision.settings(), revision));
            problems.addAll(settingWarnings(revision));
            if (!reachable.contains(revision.id().app()) && previews.isEmpty()) {
                String lacks = revision.settings().get(Keys.PROTOCOL) == Protocol.TCP ? "listen" : "hosts";
                problems.add(
                        new Problem(name, "it has no " + lacks + " and no app needs it, so no request can reach it"));
            }
            if (Keys.COMMAND.showIn(revision.settings()).contains("\u00a0")) {
                problems.add(new Problem(name, "its command has a no-break space, which does not separate words"));
            }
        }
        problems.addAll(RouteTable.of(routes).problems());
        problems.addAll(new DependencyGraph(revisions).problems());
        problems.addAll(Fallbacks.problems(revisions));
        return List.copyOf(problems);
    }
}
