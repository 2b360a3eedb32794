package io.wakeline.tools.check;

import io.wakeline.config.yaml.YamlNode;
import io.wakeline.platform.kubernetes.enrol.ServicePlan;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.tools.check.OfflineCluster.Located;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what a sleep would break in the members of an environment. */
final class MemberCheck {
    /** Most emptyDirs are for sockets, caches and /tmp, which nobody misses. */
    private static final Pattern LIKE_DATA = Pattern.compile("(?i)data|^/var/lib/");

    private MemberCheck() {}

    static void check(PlannedNamespace namespace, CheckResults results) {
        Set<ObjectRef> behindBytes = new HashSet<>();
        namespace.plan.services().stream()
                .filter(ServicePlan::holdsConnections)
                .forEach(service -> service.routes().values().stream()
                        .filter(PlannedNamespace::carriesBytes)
                        .flatMap(route -> namespace.behind(service, route).stream())
                        .forEach(target -> behindBytes.add(target.view().ref())));
        for (Located<ScaleTarget> member : namespace.members()) {
            Manifest manifest = member.manifest();

            if (onHostNetwork(manifest)) {
                results.warning(
                        manifest,
                        List.of("spec", "template", "spec", "hostNetwork"),
                        "its pods have their node's address, so their calls count as from outside, and can keep the environment awake");
            }
            if (behindBytes.contains(member.view().ref())) {
                dataInEmptyDir(manifest)
                        .ifPresent(
                                path -> results.warning(
                                        manifest,
                                        List.of("spec", "template", "spec", "volumes"),
                                        "it keeps " + path
                                                + " in an emptyDir and has no persistent volume, so each sleep loses that data"));
            }
        }
    }

    static boolean onHostNetwork(Manifest workload) {
        return YamlScalarTypes.isTrue(workload.yaml().text("spec", "template", "spec", "hostNetwork"));
    }

    private static Optional<String> dataInEmptyDir(Manifest member) {
        YamlNode yaml = member.yaml();
        if (YamlPaths.has(yaml, "spec", "volumeClaimTemplates")
                || YamlPaths.has(yaml, "spec", "template", "spec", "volumes", "persistentVolumeClaim")) {
            return Optional.empty();
        }
        Set<String> emptyDirs = YamlPaths.all(yaml, "spec", "template", "spec", "volumes")
                .filter(volume -> volume.find(List.of("emptyDir")).isPresent())
                .map(volume -> volume.text("name"))
                .collect(Collectors.toSet());
        return YamlPaths.all(yaml, "spec", "template", "spec", "containers", "volumeMounts")
                .filter(mount -> emptyDirs.contains(mount.text("name")))
                .filter(mount ->
                        Stream.of(mount.text("name"), mount.text("mountPath")).anyMatch(LIKE_DATA.asPredicate()))
                .map(mount -> mount.text("mountPath"))
                .findFirst();
    }
}
