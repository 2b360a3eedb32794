package io.wakeline.app;

import io.wakeline.settings.Keys;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the exclusive apps that could never be up when they are needed, because another of their name must be too. */
final class ExclusiveNeeds {
    private record Claim(AppId by, String name) {}

    private ExclusiveNeeds() {}

    /** Gives each such app the reason. It passes each edge once for each name. */
    static Map<AppId, String> conflicts(Collection<Revision> revisions, Map<AppId, Set<AppId>> edges) {
        Map<AppId, List<AppId>> dependants = new HashMap<>();
        edges.forEach((app, needs) -> needs.forEach(needed ->
                dependants.computeIfAbsent(needed, first -> new ArrayList<>()).add(app)));
        Map<Claim, AppId> claims = new LinkedHashMap<>();
        revisions.forEach(one -> one.settings()
                .get(Keys.EXCLUSIVE)
                .ifPresent(name ->
                        claims.put(new Claim(one.id().app(), name), one.id().app())));
        Map<AppId, String> conflicts = new HashMap<>();
        for (Claim own : List.copyOf(claims.keySet())) {
            for (Deque<AppId> open = new ArrayDeque<>(dependants.getOrDefault(own.by(), List.of()));
                    !open.isEmpty(); ) {
                AppId dependant = open.pop();
                AppId other = claims.putIfAbsent(new Claim(dependant, own.name()), own.by());
                if (other == null) {
                    open.addAll(dependants.getOrDefault(dependant, List.of()));
                } else if (!other.equals(own.by())) {
                    String why = own.by().name() + " and " + other.name() + " take turns on " + own.name()
                            + ", and cannot both be up for " + dependant.name();
                    conflicts.putIfAbsent(own.by(), why);
                    if (!other.equals(dependant)) {
                        conflicts.putIfAbsent(other, why);
                    }
                }
            }
        }
        return conflicts;
    }
}
