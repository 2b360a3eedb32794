package io.wakeline.scaler.decide;

import io.wakeline.app.Workload;
import java.util.List;
import java.util.Optional;

/**
 * All that one decision rests on.
 *
 * @param sleepAfter the policy's, or what {@code sleep-after: auto} has made of it
 * @param takeoverSize for a candidate in a rollout, the instances that the load it would take over asks for. With 0 it
 *     is not started for that
 * @param kept the instances that have a busy check and are not known to be idle
 * @param conflictingWriter who keeps undoing the scaler's lowering, for as long as the scaler backs off
 * @param stateLost whether the stored state cannot be read
 * @param sleepPlan what {@code sleep-after: auto} has learned, for the reason of an idle revision
 * @param pausedDependant a paused app that needs it, whose connections would not survive its stop
 */
public record Facts(
        Workload workload,
        ScalingPolicy policy,
        long sleepAfter,
        Observation observed,
        RolloutRole role,
        int takeoverSize,
        AwakeReasons awake,
        UnmetNeeds needs,
        List<KeptInstance> kept,
        Optional<String> conflictingWriter,
        boolean stateLost,
        Optional<String> sleepPlan,
        Optional<QueueFacts> queue,
        OrderedStop stop,
        Optional<String> pausedDependant,
        Turn turn) {
    /** Whether it has been removed or replaced. */
    boolean retired() {
        return workload.retired() || role.kind() == RolloutRole.Kind.RETIRED;
    }
}
