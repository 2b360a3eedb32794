package io.wakeline.platform.kubernetes.view;

import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the Services that an Ingress, an HTTPRoute or a GRPCRoute sends traffic to. */
public final class RouteBackends {
    private RouteBackends() {}

    /** {@code object} is maps, lists and scalars. */
    public static Set<ObjectRef> of(String namespace, Map<?, ?> object) {
        Stream<ObjectRef> ofIngress = Stream.concat(
                        JsonPaths.all(object, "spec", "defaultBackend", "service", "name"),
                        JsonPaths.all(object, "spec", "rules", "http", "paths", "backend", "service", "name"))
                .map(name -> new ObjectRef(ObjectRef.Kind.SERVICE, namespace, name.toString()));
        // Only a gateway knows whether a ReferenceGrant lets this namespace name another's Service.
        boolean granted = JsonPaths.all(object, "status", "parents", "conditions")
                .anyMatch(one -> JsonPaths.text(one, "type", "").equals("ResolvedRefs")
                        && JsonPaths.text(one, "status", "").equals("True"));
        Stream<ObjectRef> ofRoute = JsonPaths.all(object, "spec", "rules", "backendRefs")
                .filter(ref -> JsonPaths.text(ref, "kind", "Service").equals("Service")
                        && JsonPaths.text(ref, "group", "").isEmpty())
                .map(ref -> new ObjectRef(
                        ObjectRef.Kind.SERVICE,
                        JsonPaths.text(ref, "namespace", namespace),
                        JsonPaths.text(ref, "name", "")))
                .filter(ref -> granted || ref.namespace().equals(namespace));
        return Stream.concat(ofIngress, ofRoute).collect(Collectors.toUnmodifiableSet());
    }
}
