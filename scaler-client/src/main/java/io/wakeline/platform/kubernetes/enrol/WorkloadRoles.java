package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Finds which workloads of a namespace are apps, which are members, and why the others are not. */
final class WorkloadRoles {
    /** Each change of one member is passed on to all the others. */
    static final int MOST_MEMBERS = 250;

    private final Map<ObjectRef, ScaleTarget> targets = new HashMap<>();
    private final Map<ObjectRef, WorkloadRole> roles = new HashMap<>();
    private final Map<ObjectRef, String> leftAlone = new HashMap<>();
    private final boolean tooMany;

    WorkloadRoles(NamespaceObjects objects) {
        Set<String> names = new HashSet<>();
        for (ScaleTarget target : objects.targets()) {
            targets.put(target.ref(), target);
            if (target.labelled()) {
                roles.put(target.ref(), WorkloadRole.APP);
                names.add(NamespaceIndex.appOf(target));
            }
        }
        List<ScaleTarget> candidates = objects.environment().isEmpty()
                ? List.of()
                : objects.targets().stream()
                        .filter(one ->
                                one.declared().label().isEmpty() && ownerOf(one).isEmpty())
                        .sorted(NamespaceIndex.OLDEST_FIRST)
                        .toList();
        tooMany = candidates.size() > MOST_MEMBERS;
        for (ScaleTarget target : tooMany ? List.<ScaleTarget>of() : candidates) {
            Optional<String> why = obstacle(target, objects.hpaOf().apply(target.ref()))
                    .or(() -> names.add(target.ref().name())
                            ? Optional.empty()
                            : Optional.of("an app or another member has its name"));
            why.ifPresent(reason -> leftAlone.put(target.ref(), reason));
            roles.put(target.ref(), why.isPresent() ? WorkloadRole.LEFT_ALONE : WorkloadRole.MEMBER);
        }
    }

    private static Optional<String> obstacle(ScaleTarget target, Optional<String> hpa) {
        ScaleTarget.Declared declared = target.declared();
        if (declared.owner().isPresent()) {
            ObjectRef owner = declared.owner().get();
            return Optional.of("the " + owner.kind().word() + " " + owner.name() + " owns it, and would undo a sleep."
                    + " If that kind has a /scale subresource, list it in Wakeline's kinds");
        }
        if (declared.deletesVolumes()) {
            return Optional.of(
                    "its persistentVolumeClaimRetentionPolicy.whenScaled is Delete, so a sleep would delete its volumes; use Retain");
        }
        if (hpa.filter(name -> name.startsWith("keda-hpa-")).isPresent()) {
            return Optional.of("KEDA scales it");
        }
        return target.ref().kind().custom() && declared.selector().isEmpty()
                ? Optional.of("its /scale has no selector, so its pods are unknown")
                : Optional.empty();
    }

    /** Its owner, if that is itself a workload here, and so is scaled in its place. */
    Optional<ScaleTarget> ownerOf(ScaleTarget target) {
        return target.declared().owner().map(targets::get);
    }

    Optional<WorkloadRole> of(ObjectRef target) {
        return Optional.ofNullable(roles.get(target));
    }

    boolean is(ScaleTarget target, WorkloadRole role) {
        return roles.get(target.ref()) == role;
    }

    List<ScaleTarget> all(WorkloadRole role) {
        return targets.values().stream().filter(one -> is(one, role)).toList();
    }

    /** For one that has no other role. */
    void leaving(ScaleTarget target) {
        roles.putIfAbsent(target.ref(), WorkloadRole.LEAVING);
    }

    String whyLeftAlone(ObjectRef target) {
        return Objects.requireNonNull(leftAlone.get(target));
    }

    boolean tooMany() {
        return tooMany;
    }

    boolean isEmpty() {
        return roles.isEmpty();
    }
}
