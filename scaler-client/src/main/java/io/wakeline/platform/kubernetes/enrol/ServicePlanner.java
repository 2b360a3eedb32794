package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.app.AppId;
import io.wakeline.app.PortRoute;
import io.wakeline.platform.kubernetes.enrol.ServicePlan.Role;
import io.wakeline.platform.kubernetes.view.ContainerPortView;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.settings.value.Protocol;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Decides what becomes of each Service of a namespace. */
final class ServicePlanner {
    private final NamespaceObjects objects;
    private final WorkloadRoles roles;
    private final SelectorIndex selectors;
    private final List<ScaleTarget> members;

    ServicePlanner(NamespaceObjects objects, WorkloadRoles roles) {
        this.objects = objects;
        this.roles = roles;
        this.members = roles.all(WorkloadRole.MEMBER);
        this.selectors = new SelectorIndex(objects.targets().stream().filter(one -> !runsItsOwnersPods(one)));
    }

    private boolean runsItsOwnersPods(ScaleTarget target) {
        return !target.labelled()
                && roles.ownerOf(target)
                        .map(owner -> owner.declared().podLabels())
                        .filter(labels -> !labels.isEmpty()
                                && target.declared().podLabels().entrySet().containsAll(labels.entrySet()))
                        .isPresent();
    }

    static ServicePlan withoutSelector(ServiceView service) {
        Map<String, PortRoute> routes = new LinkedHashMap<>();
        service.ports().stream()
                .filter(ServiceView.Port::tcp)
                .forEach(port -> routes.put(
                        port.name(),
                        new PortRoute(
                                service.app(),
                                port.target(),
                                port.implicit(),
                                port.protocol(),
                                service.sessionAffinity(),
                                Optional.empty())));
        return new ServicePlan(service, Role.LABELLED, routes, List.of(), "");
    }

    /** The workloads of one that is given back are served until that is done. */
    Optional<ServicePlan> withSelector(ServiceView service) {
        List<ScaleTarget> selected = selectors.selectedBy(service);
        Optional<ServicePlan> plan = service.excluded() ? Optional.empty() : wanted(service, selected);
        boolean changed = service.intercepted() || objects.hasTakeoverSlice().test(service.ref());
        if (!changed || plan.filter(ServicePlan::hasSlice).isPresent()) {
            return plan;
        }
        List<ScaleTarget> served = selected.stream()
                .filter(one -> !roles.is(one, WorkloadRole.LEFT_ALONE))
                .toList();
        served.forEach(roles::leaving);
        return Optional.of(leadingTo(served, service, Role.RELEASED));
    }

    private Optional<ServicePlan> wanted(ServiceView service, List<ScaleTarget> selected) {
        boolean entry =
                service.enrolled() || service.exposed() || objects.routed().test(service.ref());
        List<ScaleTarget> ours = selected.stream()
                .filter(one ->
                        roles.is(one, WorkloadRole.MEMBER) || (service.enrolled() && roles.is(one, WorkloadRole.APP)))
                .toList();
        Optional<String> obstacle;
        if (selected.isEmpty()) {
            ours = members.stream()
                    .filter(member -> SelectorIndex.maySelect(service, member))
                    .toList();
            obstacle = Optional.of("it selects by labels that are in no pod template");
        } else {
            obstacle = obstacle(service, selected, Set.copyOf(refs(ours)), entry);
        }
        if (ours.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(
                obstacle.isPresent()
                        ? new ServicePlan(
                                service, entry ? Role.UNSEEN : Role.SKIPPED, Map.of(), refs(ours), obstacle.get())
                        : leadingTo(ours, service, entry ? Role.ENTRY : Role.INTERNAL));
    }

    private static Optional<String> obstacle(
            ServiceView service, List<ScaleTarget> selected, Set<ObjectRef> ours, boolean entry) {
        if (!service.hasClusterIp()) {
            return Optional.of("it is headless");
        }
        if (service.nodeLocal()) {
            return Optional.of(
                    "its traffic policy is Local, so a node without a pod of Wakeline's would drop its traffic");
        }
        if (service.ports().size() > ServiceView.MOST_PORTS) {
            return Optional.of("it has more than " + ServiceView.MOST_PORTS + " ports");
        }
        if (selected.size() > SelectorIndex.MOST_SELECTED) {
            return Optional.of("it selects more than " + SelectorIndex.MOST_SELECTED + " workloads");
        }
        // An internal Service's other ports work for as long as it has pods.
        Optional<ServiceView.Port> other =
                service.ports().stream().filter(port -> !port.tcp()).findFirst();
        if (other.isPresent() && (entry || service.ports().stream().noneMatch(ServiceView.Port::tcp))) {
            return Optional.of("its port " + other.get().number() + " is not TCP");
        }
        // A sidecar that is injected may have the port, which would then be left with no endpoint.
        Optional<ServiceView.Port> undeclared = service.ports().stream()
                .filter(port -> entry && listeningOn(port, selected).isEmpty())
                .findFirst();
        if (undeclared.isPresent()) {
            return Optional.of(
                    "no pod template has a port named " + undeclared.get().target());
        }
        return selected.stream()
                .filter(one -> !ours.contains(one.ref()))
                .map(one -> "it also selects the " + one.ref().kind().word() + " "
                        + one.ref().name() + ", which does not sleep with the others")
                .findFirst();
    }

    private ServicePlan leadingTo(List<ScaleTarget> targets, ServiceView service, Role role) {
        Map<String, PortRoute> routes = new LinkedHashMap<>();
        Set<ObjectRef> reached = new LinkedHashSet<>();
        for (ServiceView.Port port : service.ports()) {
            List<ScaleTarget> some = port.tcp() ? listeningOn(port, targets) : List.of();
            if (!some.isEmpty()) {
                List<AppId> apps = some.stream().map(this::appOf).distinct().toList();
                Protocol protocol = PortProtocols.of(port, some.get(0).declared());
                PortRoute.Takeover takeover = new PortRoute.Takeover(apps, role == Role.ENTRY);
                routes.put(
                        port.name(),
                        new PortRoute(
                                apps.get(0),
                                port.target(),
                                false,
                                Optional.of(protocol),
                                service.sessionAffinity(),
                                Optional.of(takeover)));
                reached.addAll(refs(some));
            }
        }
        return routes.isEmpty() && role != Role.RELEASED
                ? new ServicePlan(
                        service, Role.SKIPPED, Map.of(), refs(targets), "no container has a port that it targets")
                : new ServicePlan(service, role, routes, List.copyOf(reached), "");
    }

    /** Kubernetes leaves out pods that lack a named port. A chart's worker often has the labels of its web server. */
    private static List<ScaleTarget> listeningOn(ServiceView.Port port, List<ScaleTarget> targets) {
        List<ScaleTarget> declaring = targets.stream()
                .filter(one -> ContainerPortView.declares(one.declared().ports(), port.target()))
                .toList();
        return declaring.isEmpty()
                        && ContainerPortView.resolve(port.target(), List.of()).isPresent()
                ? targets
                : declaring;
    }

    private AppId appOf(ScaleTarget target) {
        return new AppId(
                target.ref().namespace(),
                roles.is(target, WorkloadRole.APP)
                        ? NamespaceIndex.appOf(target)
                        : target.ref().name());
    }

    private static List<ObjectRef> refs(List<ScaleTarget> targets) {
        return targets.stream().map(ScaleTarget::ref).toList();
    }
}
