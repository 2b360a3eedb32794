package io.wakeline.tools.check;

import io.wakeline.app.AppId;
import io.wakeline.app.PortRoute;
import io.wakeline.platform.kubernetes.enrol.EnrolledWorkload;
import io.wakeline.platform.kubernetes.enrol.NamespaceObjects;
import io.wakeline.platform.kubernetes.enrol.NamespacePlan;
import io.wakeline.platform.kubernetes.enrol.OperatorSettings;
import io.wakeline.platform.kubernetes.enrol.ServicePlan;
import io.wakeline.platform.kubernetes.enrol.WorkloadRole;
import io.wakeline.platform.kubernetes.view.NamespaceView;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.settings.value.Protocol;
import io.wakeline.tools.check.OfflineCluster.Located;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One namespace of a check, and the plan that a running Wakeline would make of it. */
final class PlannedNamespace {
    final String name;
    final Optional<Located<NamespaceView>> environment;
    final List<Located<ScaleTarget>> targets;
    final List<Located<ServiceView>> services;

    /** Objects of the kinds that Wakeline does not serve. */
    final List<Manifest> others;

    final NamespacePlan plan;
    private final Map<ObjectRef, Located<ScaleTarget>> targetsByRef = new HashMap<>();
    private final Map<ObjectRef, EnrolledWorkload> enrolments = new HashMap<>();

    private PlannedNamespace(
            String name,
            List<Located<ScaleTarget>> targets,
            List<Located<ServiceView>> services,
            List<Manifest> others,
            OfflineCluster cluster,
            OperatorSettings operator) {
        this.name = name;
        this.environment = Optional.ofNullable(cluster.environments.get(name));
        this.targets = targets;
        this.services = services;
        this.others = others;
        NamespaceObjects objects = new NamespaceObjects(
                environment.map(Located::view),
                targets.stream().map(Located::view).toList(),
                services.stream().map(Located::view).toList(),
                service -> !cluster.routes.to(service).isEmpty(),
                service -> false,
                cluster::autoscalerOf);
        this.plan = new NamespacePlan(operator, objects, Optional.empty());
        for (Located<ScaleTarget> target : targets) {
            targetsByRef.put(target.view().ref(), target);
            plan.enrol(target.view(), Optional.empty())
                    .ifPresent(one -> enrolments.put(target.view().ref(), one));
        }
    }

    /** Each namespace that is an environment, or has a workload or a Service, by its name. */
    static Map<String, PlannedNamespace> allOf(OfflineCluster cluster, OperatorSettings operator) {
        var targets = cluster.targets.stream()
                .collect(Collectors.groupingBy(one -> one.manifest().namespace()));
        var services = cluster.services.stream()
                .collect(Collectors.groupingBy(one -> one.manifest().namespace()));
        var others = cluster.others.stream().collect(Collectors.groupingBy(Manifest::namespace));
        Map<String, PlannedNamespace> all = new TreeMap<>();
        Stream.of(cluster.environments.keySet(), targets.keySet(), services.keySet())
                .flatMap(Set::stream)
                .distinct()
                .forEach(name -> all.put(
                        name,
                        new PlannedNamespace(
                                name,
                                targets.getOrDefault(name, List.of()),
                                services.getOrDefault(name, List.of()),
                                others.getOrDefault(name, List.of()),
                                cluster,
                                operator)));
        return all;
    }

    /** For a workload that the plan names. */
    Located<ScaleTarget> target(ObjectRef ref) {
        return Objects.requireNonNull(targetsByRef.get(ref));
    }

    Optional<EnrolledWorkload> enrolment(ObjectRef target) {
        return Optional.ofNullable(enrolments.get(target));
    }

    List<Located<ScaleTarget>> members() {
        return targets.stream()
                .filter(one -> plan.roleOf(one.view().ref()).equals(Optional.of(WorkloadRole.MEMBER)))
                .toList();
    }

    /** The workloads that get what is sent to one port of a Service with a selector. */
    List<Located<ScaleTarget>> behind(ServicePlan service, PortRoute route) {
        Set<AppId> apps = Set.copyOf(route.takeover().orElseThrow().apps());
        return service.targets().stream()
                .filter(ref -> enrolment(ref)
                        .filter(one -> apps.contains(one.revision().id().app()))
                        .isPresent())
                .map(this::target)
                .toList();
    }

    static boolean carriesBytes(PortRoute route) {
        return route.protocol().equals(Optional.of(Protocol.TCP));
    }
}
