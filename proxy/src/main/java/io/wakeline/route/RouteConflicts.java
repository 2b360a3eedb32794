package io.wakeline.route;

import io.wakeline.app.NamespacedHost;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.value.ErrorMessages;
import io.wakeline.settings.value.HeaderMatch;
import io.wakeline.settings.value.UrlPaths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Decides who keeps a route that is claimed twice: the first, and the other is told. */
final class RouteConflicts<T> {
    /** For one app. */
    private static final int MAX_PROBLEMS = 20;

    private final Map<String, Integer> problemCounts = new HashMap<>();
    private final HostOwnership owners;
    private final Map<String, Map<String, Map<Set<HeaderMatch>, Route<T>>>> byHost = new HashMap<>();
    private final Set<Problem> problems = new LinkedHashSet<>();

    RouteConflicts(List<Route<T>> inClaimOrder) {
        owners = new HostOwnership(inClaimOrder);
        for (Route<T> route : inClaimOrder) {
            for (String host : route.settings().get(Keys.HOSTS)) {
                if (owners.grants(route, host, this::report)) {
                    route.settings().get(Keys.PATHS).forEach(path -> add(route, host, UrlPaths.normalise(path)));
                }
            }
        }
    }

    private void add(Route<T> route, String host, String path) {
        List<HeaderMatch> headers = route.settings().get(Keys.HEADERS);
        Route<T> first = byHost.computeIfAbsent(host, unclaimed -> new HashMap<>())
                .computeIfAbsent(path, unclaimed -> new LinkedHashMap<>())
                .putIfAbsent(Set.copyOf(headers), route);
        // The revisions of one app repeat each other's routes.
        if (first != null
                && !first.app().equals(route.app())
                && problemCounts.getOrDefault(route.app().toString(), 0) < MAX_PROBLEMS) {
            // Without their values, which may be tokens.
            String with = headers.isEmpty()
                    ? ""
                    : ErrorMessages.shorten(
                            headers.stream().map(HeaderMatch::name).collect(Collectors.joining(", ", " with ", "")));
            String message = "the route " + host + ErrorMessages.shorten(path) + with + " belongs to " + first.app()
                    + ", which claimed it first";
            report(new Problem(route.app().toString(), message, Problem.Kind.ROUTE_CONFLICT));
        }
    }

    private void report(Problem problem) {
        if (problemCounts.getOrDefault(problem.object(), 0) < MAX_PROBLEMS && problems.add(problem)) {
            problemCounts.merge(problem.object(), 1, Integer::sum);
        }
    }

    Set<NamespacedHost> refusedHosts() {
        return owners.refused();
    }

    /** For each host, its own routes and then those that it falls back on. */
    Map<String, List<HostRoutes<T>>> routesByHost() {
        Map<String, HostRoutes<T>> own = new HashMap<>();
        byHost.forEach((host, paths) -> own.put(host, new HostRoutes<>(paths)));
        Map<String, List<HostRoutes<T>>> routesByHost = new HashMap<>();
        own.forEach((host, routes) -> {
            List<HostRoutes<T>> inOrder = new ArrayList<>(1);
            inOrder.add(routes);
            owners.fallbacksOf(host).forEach(wide -> inOrder.add(Objects.requireNonNull(own.get(wide))));
            routesByHost.put(host, List.copyOf(inOrder));
        });
        return routesByHost;
    }

    List<Problem> problems() {
        return List.copyOf(problems);
    }
}
