package io.wakeline.platform.kubernetes.api;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.core.json.pointer.JsonPointer;
import java.util.Optional;

/** The two kinds of patch, as far as Wakeline uses them. Each returns a changed copy. */
final class JsonPatches {
    private JsonPatches() {}

    /** RFC 7386. */
    static JsonObject merge(JsonObject object, JsonObject patch) {
        JsonObject result = object.copy();
        for (String key : patch.fieldNames()) {
            Object value = patch.getValue(key);
            if (value == null) {
                result.remove(key);
            } else if (value instanceof JsonObject inner) {
                result.put(key, merge(result.getJsonObject(key, new JsonObject()), inner));
            } else {
                result.put(key, value);
            }
        }
        return result;
    }

    /** RFC 6902: test, add to an object, and remove. Empty if a test fails, or a path leads nowhere. */
    static Optional<JsonObject> apply(JsonObject object, JsonArray operations) {
        JsonObject result = object.copy();
        for (int i = 0; i < operations.size(); i++) {
            JsonObject operation = operations.getJsonObject(i);
            String path = operation.getString("path");
            Object parent =
                    JsonPointer.from(path.substring(0, path.lastIndexOf('/'))).queryJson(result);
            String last =
                    path.substring(path.lastIndexOf('/') + 1).replace("~1", "/").replace("~0", "~");
            if (parent == null) {
                return Optional.empty();
            }
            switch (operation.getString("op")) {
                case "test" -> {
                    if (!operation
                            .getValue("value")
                            .equals(JsonPointer.from(path).queryJson(result))) {
                        return Optional.empty();
                    }
                }
                case "add" -> ((JsonObject) parent).put(last, operation.getValue("value"));
                case "remove" -> {
                    Object removed = parent instanceof JsonArray array
                            ? array.remove(Integer.parseInt(last))
                            : ((JsonObject) parent).remove(last);
                    if (removed == null) {
                        return Optional.empty();
                    }
                }
                default -> throw new IllegalArgumentException(operation.encode());
            }
        }
        return Optional.of(result);
    }
}
