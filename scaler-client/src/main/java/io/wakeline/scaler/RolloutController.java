package io.wakeline.scaler;

import io.wakeline.app.AppId;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.scaler.decide.RolloutRole;
import io.wakeline.scaler.rollout.RolloutPlan;
import io.wakeline.scaler.rollout.RolloutState;
import io.wakeline.scaler.rollout.RolloutStore;
import io.wakeline.scaler.rollout.TrafficAssignment;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Runs the rollouts in one term of the scaler: gives each governor its part, and stores each step. It writes no size
 * itself. A part follows the lineup that is stored, so no revision is retired before the interceptors can know what
 * replaces it. Belongs to the scheduler.
 */
final class RolloutController {
    private final LeaderTerm term;
    private final RolloutStore rolloutStore;
    private final Map<AppId, Map<RevisionId, RevisionScaler>> apps = new LinkedHashMap<>();
    private final Map<AppId, RolloutState> wanted = new HashMap<>();

    /** Apps with several revisions, or with a change to look at. The many others cost a round nothing. */
    private final Set<AppId> open = new LinkedHashSet<>();

    private boolean proposing;

    RolloutController(LeaderTerm term, RolloutStore rolloutStore) {
        this.term = term;
        this.rolloutStore = rolloutStore;
    }

    /** A revision is new, or has other settings. Its size is looked at in each round anyway, if it has a rival. */
    void changed(RevisionId id, RevisionScaler revision) {
        apps.computeIfAbsent(id.app(), app -> new LinkedHashMap<>()).put(id, revision);
        open.add(id.app());
    }

    void removed(RevisionId id) {
        Map<RevisionId, RevisionScaler> revisions = apps.get(id.app());
        if (revisions != null) {
            revisions.remove(id);
            open.add(id.app());
        }
    }

    void lineupChanged(AppId app) {
        open.add(app);
        proposing = true;
    }

    /** Before the governors decide. */
    void cast(long now) {
        open.forEach(app -> term.faults.run(app, () -> cast(app, now)));
    }

    private void cast(AppId app, long now) {
        Map<RevisionId, RevisionScaler> revisions = apps.getOrDefault(app, Map.of());
        RolloutPlan rollout = rollout(app, revisions);

        revisions.forEach((id, revision) -> {
            Workload workload = revision.workload();
            TrafficAssignment assignment = TrafficAssignment.of(rollout, workload);
            RolloutRole role = assignment.role();
            Optional<RevisionScaler> incumbent = rollout.incumbentFor(workload)
                    .map(one -> revisions.get(one.id()))
                    .filter(other -> other != revision);
            revision.play(assignment, incumbent, now);
            if (assignment.outgoing()
                    && role.kind() == RolloutRole.Kind.RETIRED
                    && !role.standby()
                    && !workload.retired()
                    && !rolloutStore.damaged()) {
                term.platform.superseded(id);
            }
        });
    }

    /** After they have: takes the next step of each rollout. */
    void advance(long now) {
        List.copyOf(open).forEach(app -> term.faults.run(app, () -> advance(app, now)));
        if (proposing && term.mayLower()) {
            rolloutStore.propose(wanted, this::worthStoring);
            proposing = !rolloutStore.settled();
        }
    }

    private void advance(AppId app, long now) {
        Map<RevisionId, RevisionScaler> revisions = apps.getOrDefault(app, Map.of());
        Function<Workload, RevisionScaler> of = workload -> Objects.requireNonNull(revisions.get(workload.id()));
        RolloutPlan present = rollout(app, revisions);
        Function<Workload, RevisionScaler> incumbent =
                workload -> of.apply(present.incumbentFor(workload).orElseThrow());
        boolean early = present.revisions().stream()
                .anyMatch(workload -> present.incumbentFor(workload)
                        .filter(other -> !other.id().equals(workload.id())
                                && of.apply(workload).tooEarlyFor(of.apply(other), now))
                        .isPresent());
        RolloutPlan next = rolloutStore.frozen() || early
                ? present
                : present.advance(
                        workload -> of.apply(workload).missedDeadline(),
                        workload -> of.apply(workload).sizedFor(incumbent.apply(workload), now));
        RolloutState before = revisions.isEmpty() ? wanted.remove(app) : wanted.put(app, next.state());
        proposing |= !next.state().equals(before) || !Optional.of(next.state()).equals(rolloutStore.of(app));
        if (revisions.size() <= 1) {
            open.remove(app);
            apps.remove(app, Map.<RevisionId, RevisionScaler>of());
        }
    }

    /** Editions do not outlive the process that made them. A sole Deployment is stored so that a second one must prove itself. */
    private boolean worthStoring(AppId app) {
        Set<RevisionId> ids = apps.getOrDefault(app, Map.of()).keySet();
        return ids.stream().anyMatch(id -> id.generation().isEmpty())
                || ids.stream().map(RevisionId::name).distinct().count() > 1;
    }

    private RolloutPlan rollout(AppId app, Map<RevisionId, RevisionScaler> revisions) {
        RolloutState remembered = rolloutStore.of(app).orElse(wanted.getOrDefault(app, RolloutState.UNKNOWN));
        return RolloutPlan.of(
                revisions.values().stream().map(RevisionScaler::workload).toList(), remembered);
    }
}
