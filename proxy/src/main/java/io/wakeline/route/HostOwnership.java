package io.wakeline.route;

import io.wakeline.app.NamespacedHost;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Decides which namespace has each host. Of two that ask for the same one, or for a wildcard and a host within it, the
 * first keeps it, unless one has allowed the overlap.
 *
 * <p>{@code *} is the exception: whoever had it first could keep all others from any host. It is always granted, keeps
 * nobody out, and gets no request for another namespace's host.
 */
final class HostOwnership {
    private static final String ALLOW = "wakeline.io/" + Keys.SHARE_HOSTS_WITH;

    /** One namespace's claim to one host, over all of its routes. */
    private static final class HostClaim {
        final String host;
        final String namespace;
        final int order;
        final boolean unchecked;
        /** Each object's list as it is: a copy for each host would take their product. */
        final Set<List<String>> sharedWith = Collections.newSetFromMap(new IdentityHashMap<>(1));

        Optional<String> refusal = Optional.empty();
        Optional<String> warning = Optional.empty();

        HostClaim(String host, Route<?> route, int order) {
            this.host = host;
            this.namespace = route.owner();
            this.order = order;
            this.unchecked = route.unchecked();
        }

        boolean allows(HostClaim other) {
            return namespace.equals(other.namespace)
                    || sharedWith.stream().anyMatch(names -> names.contains("*") || names.contains(other.namespace));
        }

        void warn(String message) {
            warning = warning.or(() -> Optional.of(message));
        }

        @Override
        public String toString() {
            return host + " of the namespace " + namespace;
        }
    }

    private final Map<NamespacedHost, HostClaim> claims = new LinkedHashMap<>();
    private final Map<String, HostClaim> granted = new HashMap<>();

    /** For each wildcard that anyone asks for, the granted hosts within it. */
    private final Map<String, List<HostClaim>> within = new HashMap<>();

    HostOwnership(List<? extends Route<?>> inClaimOrder) {
        for (Route<?> route : inClaimOrder) {
            for (String host : route.settings().get(Keys.HOSTS)) {
                NamespacedHost key = new NamespacedHost(route.owner(), host);
                HostClaim claim = claims.computeIfAbsent(key, first -> new HostClaim(host, route, claims.size()));
                claim.sharedWith.add(route.settings().get(Keys.SHARE_HOSTS_WITH));
                if (host.startsWith("*")) {
                    within.putIfAbsent(host, new ArrayList<>());
                }
            }
        }
        claims.values().forEach(this::decide);
        for (HostClaim narrow : claims.values()) {
            if (narrow.refusal.isEmpty()) {
                grantedAround(narrow.host).forEach(wide -> warn(wide, narrow));
            }
        }
    }

    private void decide(HostClaim claim) {
        HostClaim same = granted.get(claim.host);
        if (same != null) {
            claim.refusal = Optional.of("the host " + claim.host + " belongs to the namespace " + same.namespace
                    + ", which claimed it first");
            return;
        }
        claim.refusal = firstOverlap(claim)
                .map(first -> "the host " + claim.host + " overlaps with " + first
                        + ", which claimed it first and can allow this with " + ALLOW);
        if (claim.refusal.isEmpty()) {
            granted.put(claim.host, claim);
            wildcardsAround(claim.host)
                    .forEach(
                            wide -> within.getOrDefault(wide, new ArrayList<>()).add(claim));
        }
    }

    private Optional<HostClaim> firstOverlap(HostClaim claim) {
        for (HostClaim wide : grantedAround(claim.host)) {
            if (conflict(wide, claim)) {
                return Optional.of(wide);
            }
        }
        for (HostClaim narrow : within.getOrDefault(claim.host, List.of())) {
            if (conflict(claim, narrow)) {
                return Optional.of(narrow);
            }
        }
        return Optional.empty();
    }

    /** A later wildcard that allows the hosts within it takes nothing from them, so it needs no permission. */
    private static boolean conflict(HostClaim wide, HostClaim narrow) {
        return !wide.host.equals("*") && !wide.allows(narrow) && !fallsThrough(narrow, wide);
    }

    /** Whether requests that match no route of the narrow host may go to the wide one's. */
    private static boolean fallsThrough(HostClaim narrow, HostClaim wide) {
        return agreed(wide, narrow) || (wide.unchecked && narrow.unchecked);
    }

    private static boolean agreed(HostClaim wide, HostClaim narrow) {
        return (wide.order < narrow.order && !wide.host.equals("*")) ? wide.allows(narrow) : narrow.allows(wide);
    }

    private static void warn(HostClaim wide, HostClaim narrow) {
        if (agreed(wide, narrow)) {
            return;
        }
        if (wide.unchecked && narrow.unchecked) {
            String kept = ". Both are served, since they predate the check; a new overlap needs " + ALLOW;
            wide.warn("the host " + wide.host + " overlaps with " + narrow + kept);
            if (!wide.host.equals("*")) {
                narrow.warn("the host " + narrow.host + " overlaps with " + wide + kept);
            }
        } else if (!wide.allows(narrow)) {
            wide.warn("the host " + wide.host + " overlaps with " + narrow
                    + ", and gets no request for another namespace's host unless that allows it with " + ALLOW);
        }
    }

    /** Those that anyone asks for, from the narrowest. */
    private List<String> wildcardsAround(String host) {
        if (within.isEmpty() || host.equals("*")) {
            return List.of();
        }
        List<String> wider = new ArrayList<>();
        for (int dot = host.indexOf('.', host.startsWith("*") ? 2 : 1); dot > 0; dot = host.indexOf('.', dot + 1)) {
            wider.add("*" + host.substring(dot));
        }
        wider.add("*");
        wider.retainAll(within.keySet());
        return wider;
    }

    private List<HostClaim> grantedAround(String host) {
        List<HostClaim> around = new ArrayList<>();
        for (String wide : wildcardsAround(host)) {
            if (granted.containsKey(wide)) {
                around.add(granted.get(wide));
            }
        }
        return around;
    }

    /** Whether the route's namespace has the host. What its app should know goes to {@code problems}. */
    boolean grants(Route<?> route, String host, Consumer<Problem> problems) {
        HostClaim claim = Objects.requireNonNull(claims.get(new NamespacedHost(route.owner(), host)));
        claim.refusal.ifPresent(
                why -> problems.accept(new Problem(route.app().toString(), why, Problem.Kind.ROUTE_CONFLICT)));
        claim.warning.ifPresent(
                why -> problems.accept(new Problem(route.app().toString(), why, Problem.Kind.HOST_OVERLAP)));
        return claim.refusal.isEmpty();
    }

    Set<NamespacedHost> refused() {
        return claims.entrySet().stream()
                .filter(claim -> claim.getValue().refusal.isPresent())
                .map(Map.Entry::getKey)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** The wildcards that get the requests which match no route of a granted host, from the narrowest. */
    List<String> fallbacksOf(String host) {
        HostClaim narrow = Objects.requireNonNull(granted.get(host));
        List<String> fallbacks = new ArrayList<>();
        for (HostClaim wide : grantedAround(host)) {
            if (fallsThrough(narrow, wide)) {
                fallbacks.add(wide.host);
            }
        }
        return fallbacks;
    }
}
