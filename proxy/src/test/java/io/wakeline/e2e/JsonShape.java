package io.wakeline.e2e;

import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.stream.Stream;

/** What a reader of some JSON can rely on, as lines such as {@code .revisions[].held: integer}. */
final class JsonShape {
    private final List<String> words;

    /** The fields with these names hold words that a reader matches on, so their values count too. */
    JsonShape(String... words) {
        this.words = List.of(words);
    }

    Stream<String> of(String json) {
        return of("", Json.decodeValue(json));
    }

    /** A null says only that the field is there, since it stands for what is not known yet. */
    private Stream<String> of(String path, Object value) {
        Stream<String> within;
        if (value instanceof JsonObject object) {
            within = object.fieldNames().stream().flatMap(name -> of(path + "." + name, object.getValue(name)));
        } else if (value instanceof JsonArray array) {
            within = array.stream().flatMap(item -> of(path + "[]", item));
        } else if (words.contains(path.substring(path.lastIndexOf('.') + 1))) {
            within = Stream.of(path + " = " + value);
        } else {
            within = Stream.ofNullable(value).map(known -> path + ": " + type(known));
        }
        return Stream.concat(Stream.of(path), within);
    }

    private static String type(Object value) {
        if (value instanceof Number) {
            return value instanceof Double ? "decimal" : "integer";
        }
        return value instanceof Boolean ? "boolean" : "text";
    }
}
