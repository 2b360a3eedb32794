package io.wakeline.scaler.rollout;

import io.wakeline.app.AppId;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.Platform;
import io.wakeline.scaler.decide.RolloutRole;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * Runs the rollouts in one term of the scaler: gives each revision its role, and stores each step. It writes no size
 * itself. A role follows the state that is stored, so no revision is retired before the interceptors can know what
 * replaces it. Belongs to the scheduler.
 */
public final class RolloutController {
    private final Platform platform;
    private final BiConsumer<AppId, Runnable> isolated;
    private final RolloutStore rolloutStore;
    private final Map<AppId, Map<RevisionId, RolloutMember>> apps = new LinkedHashMap<>();
    private final Map<AppId, RolloutState> wanted = new HashMap<>();

    /** Apps with several revisions, or with a change to look at. The many others cost a round nothing. */
    private final Set<AppId> open = new LinkedHashSet<>();

    private boolean proposing;

    /** {@code isolated} runs the work for one app, so that its exception spares the others. */
    public RolloutController(Platform platform, RolloutStore rolloutStore, BiConsumer<AppId, Runnable> isolated) {
        this.platform = platform;
        this.isolated = isolated;
        this.rolloutStore = rolloutStore;
    }

    /** A revision is new, or has other settings. Its size is looked at in each round anyway, if its app has others. */
    public void changed(RevisionId id, RolloutMember revision) {
        apps.computeIfAbsent(id.app(), app -> new LinkedHashMap<>()).put(id, revision);
        open.add(id.app());
    }

    public void removed(RevisionId id) {
        Map<RevisionId, RolloutMember> revisions = apps.get(id.app());
        if (revisions != null) {
            revisions.remove(id);
            open.add(id.app());
        }
    }

    public void stateChanged(AppId app) {
        open.add(app);
        proposing = true;
    }

    /** Before the round's decisions. */
    public void assignRoles(long now) {
        open.forEach(app -> isolated.accept(app, () -> assignRoles(app, now)));
    }

    private void assignRoles(AppId app, long now) {
        Map<RevisionId, RolloutMember> revisions = apps.getOrDefault(app, Map.of());
        RevisionRoles rollout = rollout(app, revisions);

        revisions.forEach((id, revision) -> {
            Workload workload = revision.workload();
            RoleAssignment assignment = RoleAssignment.of(rollout, workload);
            RolloutRole role = assignment.role();
            Optional<RolloutMember> incumbent = rollout.incumbentFor(workload)
                    .map(one -> revisions.get(one.id()))
                    .filter(other -> other != revision);
            revision.assign(assignment, incumbent, now);
            if (assignment.outgoing()
                    && role.kind() == RolloutRole.Kind.RETIRED
                    && !role.standby()
                    && !workload.retired()
                    && !rolloutStore.damaged()) {
                platform.superseded(id);
            }
        });
    }

    /** After the decisions: takes the next step of each rollout. {@code mayStore} says that it still leads. */
    public void advance(BooleanSupplier mayStore, long now) {
        List.copyOf(open).forEach(app -> isolated.accept(app, () -> advance(app, now)));
        if (proposing && mayStore.getAsBoolean()) {
            rolloutStore.propose(wanted, this::worthStoring);
            proposing = !rolloutStore.settled();
        }
    }

    private void advance(AppId app, long now) {
        Map<RevisionId, RolloutMember> revisions = apps.getOrDefault(app, Map.of());
        RevisionRoles present = rollout(app, revisions);
        RevisionRoles next =
                revisions.size() <= 1 || rolloutStore.frozen() ? present : nextStep(present, revisions, now);
        RolloutState before = revisions.isEmpty() ? wanted.remove(app) : wanted.put(app, next.state());
        proposing |= !next.state().equals(before) || !Optional.of(next.state()).equals(rolloutStore.of(app));
        if (revisions.size() <= 1) {
            open.remove(app);
            apps.remove(app, Map.<RevisionId, RolloutMember>of());
        }
    }

    private static RevisionRoles nextStep(RevisionRoles present, Map<RevisionId, RolloutMember> revisions, long now) {
        Function<Workload, RolloutMember> of = workload -> Objects.requireNonNull(revisions.get(workload.id()));
        Function<Workload, RolloutMember> incumbent =
                workload -> of.apply(present.incumbentFor(workload).orElseThrow());
        boolean early = present.revisions().stream()
                .anyMatch(workload -> present.incumbentFor(workload)
                        .filter(other -> !other.id().equals(workload.id())
                                && of.apply(workload).tooEarlyFor(of.apply(other), now))
                        .isPresent());
        return early
                ? present
                : present.advance(
                        workload -> of.apply(workload).missedDeadline(),
                        workload -> of.apply(workload).sizedFor(incumbent.apply(workload), now));
    }

    /** Local generations do not outlive the process that made them. A sole Deployment is stored so that a second one must prove itself. */
    private boolean worthStoring(AppId app) {
        Map<RevisionId, RolloutMember> revisions = apps.getOrDefault(app, Map.of());
        Set<String> names = new HashSet<>();
        for (RolloutMember revision : revisions.values()) {
            Workload workload = revision.workload();
            if (workload.id().generation().isEmpty() && !workload.isMember()) {
                return true;
            }
            names.add(workload.id().name());
        }
        return names.size() > 1;
    }

    private RevisionRoles rollout(AppId app, Map<RevisionId, RolloutMember> revisions) {
        RolloutState remembered = rolloutStore.of(app).orElse(wanted.getOrDefault(app, RolloutState.UNKNOWN));
        List<Workload> workloads = new ArrayList<>(revisions.size());
        revisions.values().forEach(revision -> workloads.add(revision.workload()));
        return RevisionRoles.of(workloads, remembered);
    }
}
