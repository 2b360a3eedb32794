package io.wakeline.app;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The rule of {@code needs}: a revision starts only once each app that it needs has a revision that has traffic and is
 * available, and whatever wants it wants those too. The scaler applies it to the whole installation, and each
 * interceptor to its own queues, so that a wake needs no scaler.
 *
 * @param <T> a revision, as the caller sees it
 * @param inRotation whether the caller takes a revision's instances to be in use, and not on their way to sleep
 * @param withTraffic an app's revisions that have traffic
 */
public record DependencyReadiness<T>(
        DependencyGraph graph,
        Function<T, Workload> workload,
        Predicate<T> inRotation,
        Function<AppId, List<T>> withTraffic) {

    /** A dependant reaches it by the platform's own ways, so it is not enough that Wakeline's probes pass. */
    public boolean available(T revision) {
        return inRotation.test(revision) && workload.apply(revision).confirmed() > 0;
    }

    /** The revisions with traffic of each app that this one needs to start, or once it has started, to run. */
    public List<List<T>> needs(T revision) {
        return workload.apply(revision).started() ? needsToRun(revision) : directNeeds(revision);
    }

    /** An app that runs once has done its part by then, and what that one needs takes its place. */
    public List<List<T>> needsToRun(T revision) {
        List<List<T>> direct = directNeeds(revision);
        if (direct.isEmpty()) {
            return direct;
        }
        List<List<T>> lasting = new ArrayList<>();
        Set<T> seen = new HashSet<>();
        for (Deque<List<T>> open = new ArrayDeque<>(direct); !open.isEmpty(); ) {
            List<T> app = open.pop();
            if (!seen.add(app.get(0))) {
                continue;
            }
            if (workload.apply(app.get(0)).runsOnce()) {
                app.forEach(one -> open.addAll(directNeeds(one)));
            } else {
                lasting.add(app);
            }
        }
        return lasting;
    }

    private List<List<T>> directNeeds(T revision) {
        return graph.of(workload.apply(revision).id()).stream()
                .map(withTraffic)
                .filter(app -> !app.isEmpty())
                .toList();
    }

    /** Those of its {@link #needs} that it must wait for. */
    public List<List<T>> unmet(T revision) {
        return needs(revision).stream()
                .filter(app -> app.stream().noneMatch(this::available))
                .toList();
    }

    /** All that the wanted revisions lead to by these edges, nearest first, each with the first app that needs it. */
    public Map<T, String> neededBy(Collection<T> wanted, Function<T, List<List<T>>> edges) {
        Map<T, String> found = new LinkedHashMap<>();
        Set<T> seen = new HashSet<>(wanted);
        for (Deque<T> open = new ArrayDeque<>(wanted); !open.isEmpty(); ) {
            T dependant = open.pop();
            edges.apply(dependant).stream().flatMap(List::stream).forEach(needed -> {
                found.putIfAbsent(needed, workload.apply(dependant).id().app().name());
                if (seen.add(needed)) {
                    open.add(needed);
                }
            });
        }
        return found;
    }
}
