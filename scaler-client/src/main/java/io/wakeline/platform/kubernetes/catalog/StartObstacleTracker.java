package io.wakeline.platform.kubernetes.catalog;

import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.PodView;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.StartObstacle;
import io.wakeline.problem.Problem;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Tells what keeps an object from starting, and whether to give up on it yet. What often passes is waited out, from
 * when this interceptor first saw it. Belongs to the scheduler.
 */
public final class StartObstacleTracker {
    /** The kubelet tries a failed pull again after 10 s and 30 s, and a missing ConfigMap about every 12 s. */
    static final Duration GRACE_PERIOD = Duration.ofMinutes(1);

    private record Wait(String template, long since) {}

    private final Clock clock;
    private final Scheduler scheduler;
    private final Consumer<ObjectRef> requeue;
    private final Map<String, String> mountFailures = new HashMap<>();
    private final Map<ObjectRef, Wait> waits = new HashMap<>();

    StartObstacleTracker(Clock clock, Scheduler scheduler, Consumer<ObjectRef> requeue) {
        this.clock = clock;
        this.scheduler = scheduler;
        this.requeue = requeue;
    }

    void cannotMount(PodView pod, String why) {
        mountFailures.put(pod.uid(), why);
    }

    void podChanged(PodView pod, boolean gone) {
        if (gone || pod.ip().isPresent()) {
            mountFailures.remove(pod.uid());
        }
    }

    void forget(ObjectRef target) {
        waits.remove(target);
    }

    /**
     * Empty if nothing is in the way.
     *
     * @param live its pods that are not terminating
     * @param serving whether any instance takes requests
     * @param deadline its {@code progress-deadline}, by which the cause must have been given
     */
    Optional<Problem> of(ScaleTarget target, List<PodView> live, boolean serving, Duration deadline) {
        if (target.replicas() == 0 || serving) {
            forget(target.ref());
            // A scale-in would otherwise wait for pods that will never be made.
            return target.failure()
                    .filter(why -> live.size() < target.replicas())
                    .map(why -> new Problem(target.ref().toString(), why, Problem.Kind.CANNOT_START));
        }
        List<StartObstacle> all = live.isEmpty()
                ? target.failure().map(why -> new StartObstacle(why, true)).stream()
                        .toList()
                : live.stream().flatMap(pod -> of(pod).stream()).toList();
        if (all.isEmpty() || all.size() < live.size()) {
            return Optional.empty();
        }
        Duration grace = deadline.dividedBy(2).compareTo(GRACE_PERIOD) < 0 ? deadline.dividedBy(2) : GRACE_PERIOD;
        boolean fatal = all.stream().noneMatch(StartObstacle::temporary) || graceIsOver(target, grace);
        Problem.Kind kind = fatal ? Problem.Kind.CANNOT_START : Problem.Kind.START_DELAYED;
        return Optional.of(new Problem(target.ref().toString(), all.get(0).why(), kind));
    }

    private Optional<StartObstacle> of(PodView pod) {
        return pod.obstacle()
                .or(() -> Optional.ofNullable(mountFailures.get(pod.uid())).map(why -> new StartObstacle(why, true)));
    }

    private boolean graceIsOver(ScaleTarget target, Duration grace) {
        Wait wait = waits.get(target.ref());
        if (wait == null || !wait.template().equals(target.declared().template())) {
            ObjectRef ref = target.ref();
            waits.put(ref, new Wait(target.declared().template(), clock.nanos()));
            // The second is for a deadline that is lengthened meanwhile.
            List.of(grace, GRACE_PERIOD).forEach(time -> scheduler.after(time, () -> requeue.accept(ref)));
            return false;
        }
        return clock.nanos() - wait.since() >= grace.toNanos();
    }
}
