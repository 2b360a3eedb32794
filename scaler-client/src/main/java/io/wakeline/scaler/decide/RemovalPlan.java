package io.wakeline.scaler.decide;

import io.wakeline.app.Instance;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which instances go when a revision is lowered.
 *
 * <p>Kubernetes deletes pods that are not Ready before any other, and picks among those by itself. So all of them are
 * drained, whichever will go.
 *
 * @param size the replicas to write
 * @param drained out of rotation first
 * @param victims those that must go
 */
public record RemovalPlan(int size, Set<String> drained, Set<String> victims) {
    /**
     * Plans the way to {@code size}, if there is anything to do and it is safe now.
     *
     * @param kept instances that their busy check keeps, for which the size must leave room
     * @param chosen instances that are being drained already, which stay first in line
     */
    public static Optional<RemovalPlan> plan(
            Workload workload, int size, Map<String, Integer> busy, Set<String> kept, Set<String> chosen) {
        if (size == workload.replicas()) {
            return Optional.empty();
        }
        List<Instance> current = workload.instances().stream()
                .filter(instance -> !instance.terminating())
                .toList();
        if (size == 0) {
            return Optional.of(new RemovalPlan(0, ids(current), ids(current)));
        }
        if (ordered(workload)) {
            // With one missing, it is not known which places the others have.
            Set<String> last = ids(current.stream().skip(size).toList());
            return current.size() == workload.replicas()
                    ? Optional.of(new RemovalPlan(size, last, last))
                    : Optional.empty();
        }
        if (current.size() < workload.replicas() && workload.obstacle().isEmpty()) {
            return Optional.empty(); // Those still to be made cannot be drained, and would shift the platform's choice.
        }
        List<Instance> unready = current.stream()
                .filter(instance -> instance.phase() != Instance.Phase.READY)
                .toList();
        int surplus = Math.max(0, current.size() - size);
        if (current.size() > workload.replicas()
                || (surplus < unready.size() && unready.stream().anyMatch(Instance::ready))) {
            return Optional.empty(); // The last lowering is not through yet, or one that serves might be picked.
        }
        Set<String> victims = ids(current.stream()
                .sorted(Comparator.comparing((Instance instance) -> instance.phase() == Instance.Phase.READY)
                        .thenComparing(instance -> kept.contains(instance.id()))
                        .thenComparing(instance -> busy.containsKey(instance.id()))
                        .thenComparing(instance -> !chosen.contains(instance.id()))
                        .thenComparing(instance -> busy.getOrDefault(instance.id(), 0)))
                .limit(surplus)
                .toList());
        Set<String> drained = new HashSet<>(victims);
        drained.addAll(ids(unready));
        return Optional.of(new RemovalPlan(size, Set.copyOf(drained), victims));
    }

    /** The part that can be carried out now, so that one long request does not keep idle instances up. */
    public Optional<RemovalPlan> idlePart(Workload workload, Map<String, Integer> busy) {
        if (size == 0) {
            return busy.isEmpty() ? Optional.of(this) : Optional.empty();
        }
        Set<String> idle = new HashSet<>();
        for (Instance instance : workload.instances()) {
            if (victims.contains(instance.id()) && !busy.containsKey(instance.id())) {
                idle.add(instance.id());
            } else if (victims.contains(instance.id()) && ordered(workload)) {
                idle.clear(); // Those before a busy one cannot go without it.
            }
        }
        boolean unreadyBusy = workload.instances().stream()
                .anyMatch(instance -> instance.phase() != Instance.Phase.READY
                        && drained.contains(instance.id())
                        && busy.containsKey(instance.id()));
        if (unreadyBusy || (idle.isEmpty() && !victims.isEmpty())) {
            return Optional.empty();
        }
        return Optional.of(new RemovalPlan(size + victims.size() - idle.size(), drained, Set.copyOf(idle)));
    }

    private static boolean ordered(Workload workload) {
        return workload.traits().quirks().contains(WorkloadTraits.Quirk.ORDERED);
    }

    private static Set<String> ids(List<Instance> instances) {
        return instances.stream().map(Instance::id).collect(Collectors.toUnmodifiableSet());
    }
}
