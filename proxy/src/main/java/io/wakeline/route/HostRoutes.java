package io.wakeline.route;

import io.wakeline.settings.value.HeaderMatch;
import io.wakeline.settings.value.UrlPaths;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The routes of one host pattern. */
final class HostRoutes<T> {
    private record Choice<T>(List<HeaderMatch> headers, RouteMatch<T> match) {}

    private final List<Choice<T>> atRoot;
    private final @Nullable SubstringMap<List<Choice<T>>> belowRoot;

    /** Takes, for each normalised path, its routes by their headers in the order of their claims. */
    HostRoutes(Map<String, Map<Set<HeaderMatch>, Route<T>>> claims) {
        Map<String, List<Choice<T>>> paths = new HashMap<>();
        claims.forEach((path, routes) -> paths.put(path, mostHeadersFirst(path, routes)));
        atRoot = paths.getOrDefault("/", List.of());
        paths.remove("/");
        belowRoot = paths.isEmpty() ? null : new SubstringMap<>(paths);
    }

    private static <T> List<Choice<T>> mostHeadersFirst(String path, Map<Set<HeaderMatch>, Route<T>> routes) {
        List<Choice<T>> choices = new ArrayList<>(routes.size());
        routes.forEach((headers, route) ->
                choices.add(new Choice<>(List.copyOf(headers), new RouteMatch<>(path, route.target()))));
        choices.sort(Comparator.comparingInt(choice -> -choice.headers().size()));
        return List.copyOf(choices);
    }

    @Nullable
    RouteMatch<T> match(String target, RequestHeaders headers) {
        if (belowRoot != null) {
            String path = target;
            int end = UrlPaths.plainLength(target);
            if (end < 0) {
                path = UrlPaths.normalise(target);
                end = path.length();
            }
            for (; end > 1; end = path.lastIndexOf('/', end - 1)) {
                List<Choice<T>> choices = belowRoot.get(path, 0, end);
                RouteMatch<T> found = choices == null ? null : choose(choices, headers);
                if (found != null) {
                    return found;
                }
            }
        }
        return choose(atRoot, headers);
    }

    // Indexed loops, here and below, because an iterator is an allocation for each request.
    private @Nullable RouteMatch<T> choose(List<Choice<T>> choices, RequestHeaders headers) {
        for (int i = 0; i < choices.size(); i++) {
            if (hasAll(headers, choices.get(i).headers())) {
                return choices.get(i).match();
            }
        }
        return null;
    }

    private static boolean hasAll(RequestHeaders headers, List<HeaderMatch> wanted) {
        for (int i = 0; i < wanted.size(); i++) {
            if (!headers.has(wanted.get(i))) {
                return false;
            }
        }
        return true;
    }
}
