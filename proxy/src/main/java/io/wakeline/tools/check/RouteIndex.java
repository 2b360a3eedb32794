package io.wakeline.tools.check;

import io.wakeline.config.yaml.YamlNode;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.RouteBackends;
import io.wakeline.problem.ConfigException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The Ingresses, HTTPRoutes and GRPCRoutes that lead to each Service. {@link RouteBackends} decides which count. */
final class RouteIndex {
    static final String GATEWAY_API = "gateway.networking.k8s.io";

    private static final Set<ObjectRef.Kind> KINDS = Set.of(
            ObjectRef.Kind.INGRESS,
            ObjectRef.Kind.of("HTTPRoute", GATEWAY_API + "/v1"),
            ObjectRef.Kind.of("GRPCRoute", GATEWAY_API + "/v1"));

    /** A route's use of a Service's port, which it gives as a number or a name. */
    record Use(Manifest route, String port) {}

    private final Map<ObjectRef, List<Use>> uses = new HashMap<>();
    private final Map<ObjectRef, List<Use>> unresolved = new HashMap<>();

    static boolean reads(Manifest manifest) {
        return KINDS.contains(manifest.ref().kind());
    }

    void add(Manifest route) throws ConfigException {
        Set<ObjectRef> backends = RouteBackends.of(route.namespace(), (Map<?, ?>) route.plain(route.yaml()));
        Map<ObjectRef, Set<String>> ports = new HashMap<>();
        Stream.concat(
                        YamlPaths.all(route.yaml(), "spec", "defaultBackend", "service"),
                        YamlPaths.all(route.yaml(), "spec", "rules", "http", "paths", "backend", "service"))
                .forEach(backend -> ports.computeIfAbsent(service(route, backend), first -> new LinkedHashSet<>())
                        .add(backend.text("port", "number") + backend.text("port", "name")));
        YamlPaths.all(route.yaml(), "spec", "rules", "backendRefs")
                .filter(RouteIndex::isService)
                .forEach(backend -> ports.computeIfAbsent(service(route, backend), first -> new LinkedHashSet<>())
                        .add(backend.text("port")));
        backends.forEach(service -> ports.putIfAbsent(service, Set.of("")));
        ports.forEach((service, some) -> some.forEach(port -> (backends.contains(service) ? uses : unresolved)
                .computeIfAbsent(service, first -> new ArrayList<>())
                .add(new Use(route, port))));
    }

    static boolean isService(YamlNode backend) {
        return Set.of("", "Service").contains(backend.text("kind"))
                && backend.text("group").isEmpty();
    }

    /** The one that a mapping with a {@code name}, and perhaps a {@code namespace}, refers to. */
    static ObjectRef service(Manifest route, YamlNode backend) {
        String namespace = backend.text("namespace");
        return new ObjectRef(
                ObjectRef.Kind.SERVICE, namespace.isEmpty() ? route.namespace() : namespace, backend.text("name"));
    }

    List<Use> to(ObjectRef service) {
        return uses.getOrDefault(service, List.of());
    }

    /** From other namespaces, by routes whose status does not show that a gateway lets them. */
    List<Use> unresolvedTo(ObjectRef service) {
        return unresolved.getOrDefault(service, List.of());
    }

    /** With its namespace, if that is not the Service's. */
    static String nameOf(Manifest route, ObjectRef service) {
        return route.namespace().equals(service.namespace()) ? route.shortName() : route.toString();
    }
}
