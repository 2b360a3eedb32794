package io.wakeline.scaler.status;

import io.wakeline.app.Workload;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.scaler.decide.Decision;
import io.wakeline.scaler.rollout.RevisionRoles;
import io.wakeline.scaler.rollout.RoleAssignment;
import io.wakeline.scaler.rollout.RolloutState;
import io.wakeline.scaler.rollout.RolloutStore;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** What an interceptor that does not lead can tell: the counts and the roles, and no decision. */
public final class UndecidedStatuses {
    private static final Decision UNKNOWN = Decision.unknown("the scaler cannot be reached");

    private UndecidedStatuses() {}

    public static List<RevisionStatus> of(
            Collection<Workload> workloads, RolloutStore rollouts, CollectedCounts collected) {
        List<RevisionStatus> statuses = new ArrayList<>();
        Map<String, List<RevisionStatus>> environments = new LinkedHashMap<>();
        workloads.stream()
                .collect(Collectors.groupingBy(one -> one.id().app(), LinkedHashMap::new, Collectors.toList()))
                .forEach((app, revisions) -> {
                    RevisionRoles rollout =
                            RevisionRoles.of(revisions, rollouts.of(app).orElse(RolloutState.UNKNOWN));
                    for (Workload one : revisions) {
                        RoleAssignment assignment = RoleAssignment.of(rollout, one);
                        List<RevisionStatus> list = one.isMember()
                                ? environments.computeIfAbsent(app.namespace(), first -> new ArrayList<>())
                                : statuses;
                        list.add(RevisionStatus.of(
                                one, assignment, collected.of(one.id()), false, UNKNOWN, Optional.empty()));
                    }
                });
        environments.forEach((namespace, members) ->
                statuses.add(RevisionStatus.ofEnvironment(namespace, members, false, UNKNOWN.reason())));
        return statuses;
    }
}
