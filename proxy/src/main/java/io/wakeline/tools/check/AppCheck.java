package io.wakeline.tools.check;

import io.wakeline.app.DependencyGraph;
import io.wakeline.app.Revision;
import io.wakeline.platform.kubernetes.enrol.EnrolledWorkload;
import io.wakeline.problem.Problem;
import io.wakeline.route.Fallbacks;
import io.wakeline.route.Route;
import io.wakeline.route.RouteTable;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.tools.check.OfflineCluster.Located;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds what is wrong between apps: needs and fallbacks that cannot be met, and routes that two of them claim. */
final class AppCheck {
    private static final Pattern CONFLICTING_HOST = Pattern.compile("the \\w+ ([^ /]+)[ /]");

    private record AppHost(String app, String host) {}

    private AppCheck() {}

    /** A missing app may be in a file that was not given, so that is only a warning. */
    static void checkNamedApps(CheckResults results, List<Located<EnrolledWorkload>> enrolled) {
        List<Revision> revisions =
                enrolled.stream().map(one -> one.view().revision()).toList();
        report(results, enrolled, Keys.NEEDS, new DependencyGraph(revisions).problems());
        report(results, enrolled, Keys.FALLBACK, Fallbacks.problems(revisions));
    }

    private static void report(
            CheckResults results,
            List<Located<EnrolledWorkload>> enrolled,
            Setting<?> setting,
            List<Problem> problems) {
        Map<String, List<Located<EnrolledWorkload>>> byApp = enrolled.stream()
                .filter(one -> one.view().revision().settings().has(setting))
                .collect(Collectors.groupingBy(
                        one -> one.view().revision().id().app().toString()));
        for (Problem problem : problems) {
            for (Located<EnrolledWorkload> one : byApp.getOrDefault(problem.object(), List.of())) {
                results.add(one.manifest(), setting, problem.message(), problem.kind());
            }
        }
    }

    static void checkRoutes(CheckResults results, List<Located<EnrolledWorkload>> enrolled) {
        List<Route<Manifest>> routes = new ArrayList<>();
        for (Located<EnrolledWorkload> one : enrolled) {
            if (one.view().served()) {
                Revision revision = one.view().revision();
                routes.add(new Route<>(revision.id().app(), revision.settings(), one.manifest()));
                routes.add(new Route<>(
                        revision.id().app(), Route.previews(revision.settings()), one.manifest(), false, false));
            }
        }
        // A conflict names an app and a host, and the line is found from those.
        Map<AppHost, List<Route<Manifest>>> byHost = new HashMap<>();
        for (Route<Manifest> route : routes) {
            for (String host : Set.copyOf(route.settings().get(Keys.HOSTS))) {
                byHost.computeIfAbsent(new AppHost(route.app().toString(), host), first -> new ArrayList<>())
                        .add(route);
            }
        }
        for (Problem conflict : RouteTable.of(routes).problems()) {
            Matcher named = CONFLICTING_HOST.matcher(conflict.message());
            AppHost about = new AppHost(conflict.object(), named.lookingAt() ? named.group(1) : "");
            for (Route<Manifest> route : byHost.getOrDefault(about, List.of())) {
                Setting<?> key = route.whole() ? Keys.HOSTS : Keys.PREVIEW_HOSTS;
                results.add(route.target(), key, key + ": " + conflict.message(), conflict.kind());
            }
        }
    }
}
