package io.wakeline.scaler.status;

import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.scaler.collect.RevisionUsage;
import io.wakeline.scaler.decide.Backlog;
import io.wakeline.scaler.decide.Decision;
import io.wakeline.scaler.decide.KedaDemand;
import io.wakeline.scaler.decide.RolloutRole;
import io.wakeline.scaler.rollout.RoleAssignment;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where a revision stands and why, as of the scaler's last round.
 *
 * @param weight its share of the app's traffic, in percent
 * @param desired empty while unknown
 * @param demand only where KEDA owns the replicas, and only from the leader
 * @param members of an environment, which stands in status as one revision
 * @param backlog only for one that has a queue, and only from the leader
 */
public record RevisionStatus(
        RevisionId id,
        State state,
        int weight,
        int held,
        int inFlight,
        int ready,
        OptionalInt desired,
        String reason,
        Optional<KedaDemand> demand,
        List<RevisionStatus> members,
        Optional<Backlog> backlog) {
    public RevisionStatus(
            RevisionId id,
            State state,
            int weight,
            int held,
            int inFlight,
            int ready,
            OptionalInt desired,
            String reason,
            Optional<KedaDemand> demand) {
        this(id, state, weight, held, inFlight, ready, desired, reason, demand, List.of(), Optional.empty());
    }

    public RevisionStatus with(Optional<Backlog> known) {
        return known.isEmpty()
                ? this
                : new RevisionStatus(id, state, weight, held, inFlight, ready, desired, reason, demand, members, known);
    }

    /** A revision's state as users see it. */
    public enum State {
        ASLEEP,
        WAKING,
        AWAKE,
        DRAINING,
        FAILED,
        PAUSED
    }

    public static RevisionStatus of(
            Workload workload,
            RoleAssignment assignment,
            RevisionUsage usage,
            boolean failed,
            Decision decision,
            Optional<KedaDemand> demand) {

        State state;
        if (failed
                || decision.needFailed()
                || workload.cannotStart()
                || (workload.ready() == 0 && assignment.role().failed())) {
            state = State.FAILED;
        } else if (workload.replicas() == 0) {
            state = usage.held() > 0 || decision.waits() || decision.size().orElse(0) > 0
                    ? State.WAKING
                    : !workload.instances().isEmpty()
                            ? State.DRAINING
                            : workload.paused() ? State.PAUSED : State.ASLEEP;
        } else if (assignment.role().kind() == RolloutRole.Kind.RETIRED
                || decision.size().orElse(1) == 0) {
            state = State.DRAINING;
        } else {
            state = workload.ready() > 0 ? State.AWAKE : State.WAKING;
        }
        return new RevisionStatus(
                assignment.shown(workload.id()),
                state,
                assignment.percent(),
                usage.held(),
                usage.inFlight(),
                workload.ready(),
                decision.size(),
                decision.reason(),
                demand);
    }

    /** {@code waiting} says that some member has yet to become ready. */
    public static RevisionStatus ofEnvironment(
            String namespace, List<RevisionStatus> members, boolean waiting, String reason) {
        Set<State> states = members.stream().map(RevisionStatus::state).collect(Collectors.toSet());
        State state = waiting
                ? State.WAKING
                : Stream.of(State.DRAINING, State.AWAKE, State.WAKING, State.FAILED)
                        .filter(states::contains)
                        .findFirst()
                        .orElse(State.ASLEEP);
        boolean known = members.stream().allMatch(one -> one.desired.isPresent());
        return new RevisionStatus(
                RevisionId.ofEnvironment(namespace),
                state,
                100,
                members.stream().mapToInt(RevisionStatus::held).sum(),
                members.stream().mapToInt(RevisionStatus::inFlight).sum(),
                members.stream().mapToInt(RevisionStatus::ready).sum(),
                known
                        ? OptionalInt.of(members.stream()
                                .mapToInt(one -> one.desired.getAsInt())
                                .sum())
                        : OptionalInt.empty(),
                reason,
                Optional.empty(),
                members,
                Optional.empty());
    }

    /** Those that have queues and meters: its members, or else itself. */
    public Stream<RevisionStatus> workloads() {
        return members.isEmpty() ? Stream.of(this) : members.stream();
    }
}
