package io.wakeline.app;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the needs that are part of a cycle, in linear time: those within one strongly connected component (Kosaraju's
 * algorithm, with no recursion, since a chain may be thousands long).
 */
final class CycleFinder {
    /** Spelling a cycle out takes a search for each need, so it is done only among this many apps. */
    private static final int MOST_SPELLED_OUT = 10;

    private final Map<AppId, Set<AppId>> needs;
    private final Map<AppId, Set<AppId>> components = new HashMap<>();

    CycleFinder(Map<AppId, Set<AppId>> needs) {
        this.needs = needs;
        Map<AppId, Set<AppId>> dependants = new HashMap<>();
        needs.forEach((app, needed) -> needed.forEach(
                one -> dependants.computeIfAbsent(one, key -> new HashSet<>()).add(app)));
        Deque<AppId> lastFinishedFirst = new ArrayDeque<>();
        Set<AppId> seen = new HashSet<>();
        needs.keySet().forEach(app -> walk(app, needs, seen).forEach(lastFinishedFirst::push));
        seen.clear();
        for (AppId root : lastFinishedFirst) {
            Set<AppId> component = new HashSet<>(walk(root, dependants, seen));
            component.forEach(app -> components.put(app, component));
        }
    }

    /** The apps that a depth-first search newly reaches, in the order in which it finishes with them. */
    private static List<AppId> walk(AppId root, Map<AppId, Set<AppId>> edges, Set<AppId> seen) {
        record Visit(AppId app, Iterator<AppId> rest) {}
        List<AppId> finished = new ArrayList<>();
        Deque<Visit> path = new ArrayDeque<>();
        Iterator<AppId> start = List.of(root).iterator();
        while (start.hasNext() || !path.isEmpty()) {
            Iterator<AppId> rest = path.isEmpty() ? start : path.element().rest();
            if (!rest.hasNext()) {
                finished.add(path.pop().app());
                continue;
            }
            AppId next = rest.next();
            if (seen.add(next)) {
                path.push(new Visit(next, edges.getOrDefault(next, Set.of()).iterator()));
            }
        }
        return finished;
    }

    /** The cycle that this need closes, such as {@code a -> b -> a}, if there is one. */
    Optional<String> through(AppId app, AppId needed) {
        Set<AppId> component = components.getOrDefault(app, Set.of());
        if (!component.contains(needed)) {
            return Optional.empty();
        }
        String back = component.size() <= MOST_SPELLED_OUT
                ? shortestWay(needed, app, component).stream().map(AppId::name).collect(Collectors.joining(" -> "))
                : needed.name() + " -> ... -> " + app.name();
        return Optional.of(app.name() + " -> " + back);
    }

    private List<AppId> shortestWay(AppId from, AppId to, Set<AppId> among) {
        Map<AppId, List<AppId>> ways = new HashMap<>(Map.of(from, List.of(from)));
        for (Deque<AppId> open = new ArrayDeque<>(List.of(from)); !ways.containsKey(to); ) {
            AppId app = open.pop();
            for (AppId next : among) {
                if (needs.getOrDefault(app, Set.of()).contains(next) && !ways.containsKey(next)) {
                    List<AppId> way = new ArrayList<>(Objects.requireNonNull(ways.get(app)));
                    way.add(next);
                    ways.put(next, way);
                    open.add(next);
                }
            }
        }
        return Objects.requireNonNull(ways.get(to));
    }
}
