package io.wakeline.platform.kubernetes.view;

import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the Services that an Ingress, an HTTPRoute or a GRPCRoute sends traffic to. */
public final class RouteBackends {
    private RouteBackends() {}

    /** Whether what its status says of references to other namespaces is of an earlier spec. */
    public static boolean statusIsOutdated(long generation, Map<?, ?> object) {
        String now = Long.toString(generation);
        return resolved(object)
                .noneMatch(one -> JsonPaths.text(one, "observedGeneration", now).equals(now));
    }

    private static Stream<?> resolved(Map<?, ?> object) {
        return JsonPaths.all(object, "status", "parents", "conditions")
                .filter(one -> JsonPaths.text(one, "type", "").equals("ResolvedRefs")
                        && JsonPaths.text(one, "status", "").equals("True"));
    }

    /** {@code object} is maps, lists and scalars. */
    public static Set<ObjectRef> of(String namespace, Map<?, ?> object) {
        Stream<ObjectRef> ofIngress = Stream.concat(
                        JsonPaths.all(object, "spec", "defaultBackend", "service", "name"),
                        JsonPaths.all(object, "spec", "rules", "http", "paths", "backend", "service", "name"))
                .map(name -> new ObjectRef(ObjectRef.Kind.SERVICE, namespace, name.toString()));
        // Only a gateway knows whether a ReferenceGrant lets this namespace name another's Service.
        boolean granted = resolved(object).findAny().isPresent();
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
