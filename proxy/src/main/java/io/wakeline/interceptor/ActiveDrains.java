package io.wakeline.interceptor;

import io.wakeline.app.Workload;
import io.wakeline.sync.DrainOrder;
import io.wakeline.sync.RevisionOrder;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * The drains in force for one revision on one interceptor. Belongs to the scheduler.
 *
 * <p>Only the leader who ordered a drain can know that its write was never sent, so only that leader may call it off.
 * Otherwise it stands until this interceptor has seen for itself that the version has changed, and that the platform
 * has had time to remove whatever it was going to.
 */
final class ActiveDrains {
    static final Duration TICK = Duration.ofMillis(500);
    /**
     * A pod is marked for deletion some time after the write, even if a wake has undone that write meanwhile. The wait
     * is counted in ticks, since a process that was paused has not been watching, whatever its clock says.
     */
    private static final int SETTLING_TICKS = 10;

    private static final class Progress {
        final Set<String> instances;
        int settledTicks;

        Progress(DrainOrder drain) {
            instances = new HashSet<>(drain.instances());
        }
    }

    private final Map<DrainOrder, Progress> inForce = new LinkedHashMap<>();

    /** Ended here and still named in orders, which must not start them again. */
    private final Set<DrainOrder> over = new HashSet<>();

    void apply(long epoch, RevisionOrder order) {
        Set<DrainOrder> named = new HashSet<>(order.kept());
        order.drain().ifPresent(named::add);
        inForce.keySet().removeIf(drain -> drain.epoch() == epoch && !named.contains(drain));
        over.retainAll(named);
        named.removeAll(over);
        named.forEach(drain -> inForce.computeIfAbsent(drain, Progress::new));
    }

    /** Ends the drains that are over, and returns the instances that the others keep out of rotation. */
    Set<String> review(Workload workload) {
        long live = workload.instances().stream()
                .filter(instance -> !instance.terminating())
                .count();
        Set<String> out = new HashSet<>();
        inForce.entrySet().removeIf(entry -> {
            Progress progress = entry.getValue();
            boolean passed = workload.version() > entry.getKey().version();
            boolean surplus = live > workload.replicas() && !workload.traits().rolling();
            // An earlier raise can still make instances, for the write to remove after a wake has followed it.
            if (entry.getKey().toZero() && (!passed || workload.replicas() == 0 || surplus)) {
                workload.instances().forEach(instance -> progress.instances.add(instance.id()));
            }
            if (!passed || surplus) {
                progress.settledTicks = 0;
            } else if (progress.settledTicks > SETTLING_TICKS) {
                over.add(entry.getKey());
                return true;
            }
            out.addAll(progress.instances);
            return false;
        });
        return out;
    }

    void tick() {
        inForce.values().forEach(progress -> progress.settledTicks++);
    }

    Set<DrainOrder> inForce() {
        return Set.copyOf(inForce.keySet());
    }

    boolean toZero() {
        return inForce.keySet().stream().anyMatch(DrainOrder::toZero);
    }

    boolean isEmpty() {
        return inForce.isEmpty() && over.isEmpty();
    }
}
