package io.wakeline.tools.check;

import io.wakeline.config.yaml.YamlNode;
import io.wakeline.platform.kubernetes.enrol.ServicePlan;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ResourceName;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the Services that get outside traffic by a routing kind that Wakeline does not read. */
final class UnreadRoutes {
    private static final String ISTIO = "networking.istio.io";
    private static final String OPENSHIFT = "route.openshift.io";

    static final List<ResourceName> KINDS = List.of(
            new ResourceName("ingressroutes", "traefik.io"),
            new ResourceName("ingressroutetcps", "traefik.io"),
            new ResourceName("ingressroutes", "traefik.containo.us"),
            new ResourceName("ingressroutetcps", "traefik.containo.us"),
            new ResourceName("virtualservices", ISTIO),
            new ResourceName("routes", OPENSHIFT),
            new ResourceName("tcproutes", RouteIndex.GATEWAY_API),
            new ResourceName("tlsroutes", RouteIndex.GATEWAY_API));

    private UnreadRoutes() {}

    static void check(List<Manifest> manifests, Map<String, PlannedNamespace> namespaces, CheckResults results) {
        for (Manifest route : manifests) {
            backends(route)
                    .flatMap(ref -> Stream.ofNullable(namespaces.get(ref.namespace()))
                            .flatMap(its -> its.plan.service(ref).stream()))
                    .filter(plan -> plan.role() == ServicePlan.Role.INTERNAL)
                    .forEach(plan -> results.warning(
                            route,
                            "Wakeline does not read this kind, so its traffic to the Service "
                                    + plan.ref().name()
                                    + " wakes the environment but does not keep it awake; label the Service "
                                    + WakelineLabels.SELECTOR));
        }
    }

    private static Stream<ObjectRef> backends(Manifest route) {
        ResourceName kind = ResourceName.of(route.ref().kind());
        if (!KINDS.contains(kind)) {
            return Stream.empty();
        }
        YamlNode yaml = route.yaml();
        if (kind.group().equals(ISTIO)) {
            return istioBackends(route);
        }
        Stream<YamlNode> named =
                switch (kind.group()) {
                    case OPENSHIFT ->
                        Stream.concat(
                                YamlPaths.all(yaml, "spec", "to"), YamlPaths.all(yaml, "spec", "alternateBackends"));
                    case RouteIndex.GATEWAY_API -> YamlPaths.all(yaml, "spec", "rules", "backendRefs");
                    default -> YamlPaths.all(yaml, "spec", "routes", "services");
                };
        return named.filter(RouteIndex::isService).map(backend -> RouteIndex.service(route, backend));
    }

    /** With no gateway, a VirtualService only shapes calls inside the mesh. */
    private static Stream<ObjectRef> istioBackends(Manifest route) {
        if (YamlPaths.texts(route.yaml(), "spec", "gateways").allMatch("mesh"::equals)) {
            return Stream.empty();
        }
        return Stream.of("http", "tcp", "tls")
                .flatMap(protocol -> YamlPaths.texts(route.yaml(), "spec", protocol, "route", "destination", "host"))
                .map(host -> host.split("\\.", 4))
                .filter(parts -> parts.length < 3 || parts[2].equals("svc"))
                .map(parts -> new ObjectRef(
                        ObjectRef.Kind.SERVICE, parts.length > 1 ? parts[1] : route.namespace(), parts[0]));
    }
}
