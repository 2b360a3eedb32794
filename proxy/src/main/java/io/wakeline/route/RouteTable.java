package io.wakeline.route;

import io.wakeline.app.AppId;
import io.wakeline.app.NamespacedHost;
import io.wakeline.problem.Problem;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All routes at one moment. The most specific host wins, then the longest path, then the most headers, then the first
 * claim. A host none of whose routes match gives way to the next most specific, if {@link HostOwnership} lets it.
 *
 * <p>Immutable, so any thread may use it. A look-up takes the same time however many hosts and paths there are, and
 * allocates only for a host with capitals or a path that needs normalising.
 */
public final class RouteTable<T> {
    private final SubstringMap<List<HostRoutes<T>>> exact;
    // Keyed by what follows the star: ".example.com", or "" for the star alone.
    private final SubstringMap<List<HostRoutes<T>>> wildcards;
    private final List<Problem> problems;
    private final Set<NamespacedHost> refusedHosts;

    private final Map<AppId, T> apps = new HashMap<>();

    private RouteTable(RouteConflicts<T> claims, List<Route<T>> routes) {
        routes.stream().filter(Route::whole).forEach(route -> apps.put(route.app(), route.target()));
        Map<String, List<HostRoutes<T>>> names = new HashMap<>();
        Map<String, List<HostRoutes<T>>> suffixes = new HashMap<>();
        claims.routesByHost().forEach((host, hostRoutes) -> {
            if (host.startsWith("*")) {
                suffixes.put(host.substring(1), hostRoutes);
            } else {
                names.put(host, hostRoutes);
            }
        });
        exact = new SubstringMap<>(names);
        wildcards = new SubstringMap<>(suffixes);
        problems = claims.problems();
        refusedHosts = claims.refusedHosts();
    }

    public static <T> RouteTable<T> of(List<Route<T>> inClaimOrder) {
        return new RouteTable<>(new RouteConflicts<>(inClaimOrder), inClaimOrder);
    }

    /** Finds an app by its name, whether or not it has a host. */
    public @Nullable T find(AppId app) {
        return apps.get(app);
    }

    /** The claims that were turned down or overlap with others, each addressed to its app. */
    public List<Problem> problems() {
        return problems;
    }

    /** The hosts that a namespace asks for and does not have. */
    public Set<NamespacedHost> refusedHosts() {
        return refusedHosts;
    }

    /** The target alone of {@link #match}. */
    public @Nullable T find(String authority, String target, RequestHeaders headers) {
        RouteMatch<T> match = match(authority, target, headers);
        return match == null ? null : match.target();
    }

    /**
     * Finds where a request goes, or null if nowhere.
     *
     * @param authority the Host as it was sent, or empty
     * @param target the path and query as they were sent, one char for each byte, or {@code *}, which routes as the root
     */
    public @Nullable RouteMatch<T> match(String authority, String target, RequestHeaders headers) {
        String host = authority.toLowerCase(Locale.ROOT);
        int end = endOfName(host);
        List<HostRoutes<T>> candidates = exact.get(host, 0, end);
        for (int dot = host.indexOf('.', 1);
                candidates == null && dot > 0 && dot < end;
                dot = host.indexOf('.', dot + 1)) {
            candidates = wildcards.get(host, dot, end);
        }
        candidates = candidates != null ? candidates : wildcards.get(host, end, end);
        RouteMatch<T> found = null;
        for (int i = 0; candidates != null && found == null && i < candidates.size(); i++) {
            found = candidates.get(i).match(target, headers);
        }
        return found;
    }

    private static int endOfName(String authority) {
        if (authority.startsWith("[")) {
            return authority.indexOf(']') + 1;
        }
        int colon = authority.indexOf(':');
        int end = colon < 0 ? authority.length() : colon;
        return end > 0 && authority.charAt(end - 1) == '.' ? end - 1 : end;
    }
}
