package io.wakeline.tools.importer;

import io.wakeline.tools.check.Manifest;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Every object that was given, for those that refer to one another. */
final class InputObjects {
    private record Scope(String namespace, String group, String kind) {}

    private final Map<Scope, Map<String, SourceField>> byName = new HashMap<>();

    InputObjects(Collection<SourceField> objects) {
        for (SourceField object : objects) {
            Manifest manifest = object.manifest();
            Scope scope = new Scope(manifest.namespace(), group(object), manifest.kind());
            byName.computeIfAbsent(scope, first -> new LinkedHashMap<>()).putIfAbsent(manifest.name(), object);
        }
    }

    static boolean is(SourceField object, String group, String... kinds) {
        return group(object).equals(group)
                && List.of(kinds).contains(object.manifest().kind());
    }

    /** Those of a kind in the namespace of another object. */
    Collection<SourceField> inNamespaceOf(SourceField other, String group, String kind) {
        return scope(other, group, kind).values();
    }

    Optional<SourceField> named(SourceField other, String group, String kind, String name) {
        return Optional.ofNullable(scope(other, group, kind).get(name));
    }

    private Map<String, SourceField> scope(SourceField other, String group, String kind) {
        return byName.getOrDefault(new Scope(other.manifest().namespace(), group, kind), Map.of());
    }

    private static String group(SourceField object) {
        String version = object.manifest().apiVersion();
        return version.substring(0, Math.max(0, version.lastIndexOf('/')));
    }
}
