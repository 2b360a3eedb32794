package io.wakeline.tools.importer;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.value.ErrorMessages;
import java.util.List;
import java.util.Map;

/** Builds the objects that are written. */
final class OutputObjects {
    private static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();

    private OutputObjects() {}

    /** An object in the namespace of {@code source}, if that names one. */
    static JsonObject object(String apiVersion, String kind, String name, SourceField source) {
        JsonObject metadata = new JsonObject().put("name", name);
        String namespace = source.at("metadata", "namespace").peek();
        if (!namespace.isEmpty()) {
            metadata.put("namespace", namespace);
        }
        return new JsonObject().put("apiVersion", apiVersion).put("kind", kind).put("metadata", metadata);
    }

    /** The mapping under a key, which is made if it is missing. */
    static JsonObject child(JsonObject parent, String key) {
        if (!(parent.getValue(key) instanceof JsonObject)) {
            parent.put(key, new JsonObject());
        }
        return parent.getJsonObject(key);
    }

    /** Copies the user's own labels and annotations, and adds ours, which win. */
    static void copyMetadata(
            SourceField metadata, JsonObject into, Map<String, String> labels, Map<String, String> annotations)
            throws ConfigException {
        for (String kind : List.of("labels", "annotations")) {
            JsonObject entries = metadata.at(kind).usersEntries();
            (kind.equals("labels") ? labels : annotations).forEach((key, ours) -> {
                if (!entries.getString(key, ours).equals(ours)) {
                    metadata.at(kind, key).note("not carried over; it is replaced with " + ErrorMessages.quote(ours));
                }
                entries.put(key, ours);
            });
            if (!entries.isEmpty()) {
                into.put(kind, entries);
            }
        }
    }

    static String yaml(JsonObject object) {
        return SERIALIZATION.asYaml(
                Json.decodeValue(object.encode()) instanceof JsonObject plain ? plain.getMap() : Map.of());
    }
}
