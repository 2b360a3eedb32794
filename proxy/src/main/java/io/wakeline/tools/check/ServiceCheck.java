package io.wakeline.tools.check;

import io.wakeline.app.AppId;
import io.wakeline.app.PortRoute;
import io.wakeline.platform.kubernetes.enrol.ServicePlan;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import io.wakeline.problem.Problem;
import io.wakeline.tools.check.OfflineCluster.Located;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds what would go unseen, or break, at one Service. */
final class ServiceCheck {
    private ServiceCheck() {}

    static void check(
            Located<ServiceView> service,
            PlannedNamespace namespace,
            RouteIndex routes,
            Set<AppId> apps,
            CheckResults results) {
        ServiceView view = service.view();
        Manifest manifest = service.manifest();
        Optional<ServicePlan> plan = namespace.plan.service(view.ref());
        // Outside an environment the label has no other purpose, so a takeover that cannot happen fails the check.
        boolean refused = namespace.environment.isEmpty()
                && view.enrolled()
                && !view.selector().isEmpty()
                && plan.filter(ServicePlan::holdsConnections).isEmpty();
        for (Problem problem : namespace.plan.problemsOf(view, apps::contains)) {
            results.add(
                    manifest,
                    refused
                            ? new Problem(problem.object(), problem.message(), Problem.Kind.ERROR, problem.setting())
                            : problem);
        }
        if (plan.isEmpty()) {
            return;
        }
        if (plan.get().role() == ServicePlan.Role.SKIPPED) {
            String message = "it does not get Wakeline's endpoints, because "
                    + plan.get().obstacle()
                    + (view.hasClusterIp()
                            ? ": a connection to it wakes nothing"
                            : ": a connection by this name wakes nothing, and finds no address while the environment sleeps");
            results.add(
                    manifest,
                    new Problem(view.ref().toString(), message, refused ? Problem.Kind.ERROR : Problem.Kind.WARNING));
        } else if (plan.get().holdsConnections()) {
            checkRoutedPorts(manifest, plan.get(), routes, results);
        }
        if (plan.get().role() == ServicePlan.Role.INTERNAL) {
            routes.unresolvedTo(view.ref())
                    .forEach(use -> results.warning(
                            use.route(),
                            "it makes the Service " + view.ref()
                                    + " an entry only once its status has ResolvedRefs, which takes"
                                    + " a ReferenceGrant in " + view.ref().namespace()
                                    + "; to be sure, label the Service " + WakelineLabels.SELECTOR));
        }
    }

    private static void checkRoutedPorts(Manifest manifest, ServicePlan plan, RouteIndex routes, CheckResults results) {
        for (ServiceView.Port port : plan.service().ports()) {
            PortRoute route = plan.routes().get(port.name());
            if (route != null && PlannedNamespace.carriesBytes(route)) {
                routes.to(plan.ref()).stream()
                        .filter(use -> use.port().equals(Integer.toString(port.number()))
                                || use.port().equals(port.name()))
                        .findFirst()
                        .ifPresent(use -> results.warning(
                                manifest,
                                List.of("spec", "ports"),
                                "the " + RouteIndex.nameOf(use.route(), plan.ref()) + " uses its port " + port.number()
                                        + ", which is passed on as bytes, so health checks wake it and the gateway's idle"
                                        + " connections keep it awake. If that is HTTP without TLS, name the port http, set"
                                        + " appProtocol: http, or annotate the workload wakeline.io/protocol: http1"));
            }
        }
    }
}
