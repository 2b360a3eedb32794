package io.wakeline.platform.kubernetes.view;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads objects that have no model class, and so may have any shape. */
final class JsonPaths {
    private JsonPaths() {}

    /** All that is at this path. Lists on the way and at the end are opened. */
    static Stream<Object> all(@Nullable Object value, String... path) {
        if (value instanceof List<?> list) {
            return list.stream().flatMap(item -> all(item, path));
        }
        if (path.length == 0) {
            return Stream.ofNullable(value);
        }
        return value instanceof Map<?, ?> map
                ? all(map.get(path[0]), Arrays.copyOfRange(path, 1, path.length))
                : Stream.empty();
    }

    static String text(Object value, String key, String otherwise) {
        return all(value, key).map(String::valueOf).findFirst().orElse(otherwise);
    }
}
