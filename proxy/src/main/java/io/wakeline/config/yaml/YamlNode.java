package io.wakeline.config.yaml;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A YAML value with its aliases and merges resolved, and its scalars as they were written. */
public sealed interface YamlNode {
    int line();

    /** Whether nothing was written here, or YAML's word for nothing. */
    default boolean absent() {
        return this instanceof Text text
                && text.plain()
                && List.of("", "~", "null", "Null", "NULL").contains(text.value());
    }

    /** The pair at the end of a path of keys, if each is there. */
    default Optional<Pair> find(List<String> path) {
        Pair pair = this instanceof Pairs pairs ? pairs.byKey().get(path.get(0)) : null;
        return pair == null || path.size() == 1
                ? Optional.ofNullable(pair)
                : pair.value().find(path.subList(1, path.size()));
    }

    /** The scalar at the end of a path of keys, or else the empty text. */
    default String text(String... path) {
        return find(List.of(path))
                .map(pair -> pair.value() instanceof Text text && !text.absent() ? text.value() : "")
                .orElse("");
    }

    /** A scalar, which is plain if it has no quotes and is not tagged as a string. */
    record Text(int line, String value, boolean plain) implements YamlNode {}

    record Items(int line, List<YamlNode> values) implements YamlNode {}

    /** A mapping. {@code overwritten} are the pairs whose key was written again further down, which only manifests may do. */
    record Pairs(int line, Map<String, Pair> byKey, List<Pair> overwritten) implements YamlNode {}

    record Pair(int line, String key, YamlNode value) {}
}
