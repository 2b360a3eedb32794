package io.wakeline.tools.check;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.config.yaml.YamlNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads parts of manifests that may have any shape. */
final class YamlPaths {
    private YamlPaths() {}

    /** All that is at this path. Lists on the way and at the end are opened, though not lists in lists. */
    static Stream<YamlNode> all(YamlNode root, String... path) {
        Stream<YamlNode> found = Stream.of(root);
        for (String key : path) {
            found = found.flatMap(node -> node.find(List.of(key)).stream())
                    .map(YamlNode.Pair::value)
                    .flatMap(node -> node instanceof YamlNode.Items items ? items.values().stream() : Stream.of(node));
        }
        return found.filter(node -> !node.absent());
    }

    static boolean has(YamlNode root, String... path) {
        return all(root, path).findAny().isPresent();
    }

    static Stream<String> texts(YamlNode root, String... path) {
        return all(root, path).flatMap(node -> YamlScalarTypes.meant(node).stream());
    }

    /** Of a mapping such as an object's labels. */
    static Map<String, String> map(YamlNode root, String... path) {
        return all(root, path)
                .findFirst()
                .map(node ->
                        node instanceof YamlNode.Pairs pairs ? YamlScalarTypes.texts(pairs) : Map.<String, String>of())
                .orElse(Map.of());
    }

    /** Parsed JSON, which is on no line of any file. */
    static YamlNode of(@Nullable Object json) {
        if (json instanceof JsonObject object) {
            Map<String, YamlNode.Pair> pairs = new LinkedHashMap<>();
            object.forEach(one ->
                    pairs.put(one.getKey(), new YamlNode.Pair(Manifest.NO_LINE, one.getKey(), of(one.getValue()))));
            return new YamlNode.Pairs(Manifest.NO_LINE, pairs, List.of());
        }
        if (json instanceof JsonArray array) {
            return new YamlNode.Items(
                    Manifest.NO_LINE, array.stream().map(YamlPaths::of).toList());
        }
        return new YamlNode.Text(Manifest.NO_LINE, String.valueOf(json), !(json instanceof String));
    }
}
