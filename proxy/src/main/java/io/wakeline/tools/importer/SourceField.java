package io.wakeline.tools.importer;

import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import io.wakeline.config.yaml.YamlNode;
import io.wakeline.problem.ConfigException;
import io.wakeline.problem.Problem;
import io.wakeline.settings.value.Durations;
import io.wakeline.settings.value.ErrorMessages;
import io.wakeline.tools.check.Manifest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A place in another project's object, which may hold nothing.
 *
 * <p>Reading a value does not account for it. Only writing it to the output does ({@link #carry}, {@link #copy}),
 * finding that Wakeline does the same without it ({@link #implied}), or a {@link #note}. All else, a field of a later
 * release included, is named by {@link #noteTheRest}. So a rule that forgets a field makes a note, and loses nothing.
 */
final class SourceField {
    private static final Pattern BOOKKEEPING = Pattern.compile(
            "apiVersion|kind|status|metadata\\.(name|namespace|uid|selfLink|resourceVersion|generation|creationTimestamp|managedFields|ownerReferences|finalizers)"
                    + "|.*\\.(kubectl\\.kubernetes\\.io/last-applied-configuration|client\\.knative\\.dev/.*|serving\\.knative\\.dev/(creator|lastModifier|routes|routingState\\w*|configuration\\w*|service(UID)?|route)|scaledobject\\.keda\\.sh/name|deployment\\.kubernetes\\.io/revision)");

    /** One object, with its paths that are accounted for whole, and those that have such a path below them. */
    private record Source(Manifest manifest, Set<String> whole, Set<String> partly, List<Problem> notes) {}

    private final Source source;
    private final @Nullable SourceField parent;
    private final String path;
    private final @Nullable YamlNode value;
    private final int line;

    private SourceField(Source source, @Nullable SourceField parent, String path, @Nullable YamlNode value, int line) {
        this.source = source;
        this.parent = parent;
        this.path = path;
        this.value = value == null || value.absent() ? null : value;
        this.line = line;
    }

    /** The whole of an object. What is said about it is added to {@code notes}. */
    static SourceField of(Manifest manifest, List<Problem> notes) {
        Source source = new Source(manifest, new HashSet<>(), new HashSet<>(), notes);
        return new SourceField(
                source, null, "", manifest.yaml(), manifest.yaml().line());
    }

    Manifest manifest() {
        return source.manifest();
    }

    SourceField at(String... keys) {
        SourceField field = this;
        for (String key : keys) {
            Optional<YamlNode.Pair> pair = field.value == null ? Optional.empty() : field.value.find(List.of(key));
            field = new SourceField(
                    source,
                    field,
                    field.path.isEmpty() ? key : field.path + "." + key,
                    pair.map(YamlNode.Pair::value).orElse(null),
                    pair.map(YamlNode.Pair::line).orElse(field.line));
        }
        return field;
    }

    SourceField or(SourceField other) {
        return present() ? this : other;
    }

    /** As {@link #or}, where both may be written and this one then counts. */
    SourceField over(SourceField other) {
        if (present() && other.present() && !other.implied(peek())) {
            other.note("not carried over, since " + (manifest().equals(other.manifest()) ? "" : manifest() + "'s ")
                    + path + " counts");
        }
        return or(other);
    }

    boolean present() {
        return value != null;
    }

    /** Whether it is a list with something in it. */
    boolean filled() {
        return value instanceof YamlNode.Items items && !items.values().isEmpty();
    }

    Set<String> keys() {
        return value instanceof YamlNode.Pairs pairs ? pairs.byKey().keySet() : Set.of();
    }

    List<SourceField> items() throws ConfigException {
        if (value != null && !(value instanceof YamlNode.Items)) {
            throw mistake("expected a list");
        }
        return listed();
    }

    private List<SourceField> listed() {
        List<YamlNode> all = value instanceof YamlNode.Items items ? items.values() : List.of();
        List<SourceField> fields = new ArrayList<>();
        for (YamlNode item : all) {
            fields.add(new SourceField(source, this, path + "[" + fields.size() + "]", item, item.line()));
        }
        return fields;
    }

    /** Its text. Empty if it has none, or is no single value. */
    String peek() {
        return value instanceof YamlNode.Text text ? text.value().strip() : "";
    }

    String text() throws ConfigException {
        if (value != null && !(value instanceof YamlNode.Text)) {
            throw mistake("expected a single value");
        }
        return peek();
    }

    /** Its text, which the caller puts into the output. */
    String carry() throws ConfigException {
        String text = text();
        if (present()) {
            account();
        }
        return text;
    }

    /** Whether it is one of these values, which the output stands for without it. If so, it is accounted for. */
    boolean implied(String... values) {
        boolean same = value instanceof YamlNode.Text && List.of(values).contains(peek());
        if (same) {
            account();
        }
        return same;
    }

    /** Accounts for each value here that only repeats the one in the same place of {@code other}. */
    void repeats(SourceField other) {
        if (other.value instanceof YamlNode.Text) {
            implied(other.peek());
        }
        keys().forEach(key -> at(key).repeats(other.at(key)));
        List<SourceField> own = listed();
        List<SourceField> others = other.listed();
        for (int i = 0; i < Math.min(own.size(), others.size()); i++) {
            own.get(i).repeats(others.get(i));
        }
    }

    String required() throws ConfigException {
        if (text().isEmpty()) {
            throw mistake("it is missing");
        }
        return peek();
    }

    double number(double otherwise) throws ConfigException {
        if (!text().matches("(\\d{1,12}\\.?\\d{0,12})?")) {
            throw mistake(ErrorMessages.quote(peek()) + " is not a number");
        }
        return peek().isEmpty() ? otherwise : Double.parseDouble(peek());
    }

    Duration duration(Duration otherwise) throws ConfigException {
        try {
            return text().isEmpty() ? otherwise : Durations.parse(peek());
        } catch (IllegalArgumentException e) {
            throw mistake(String.valueOf(e.getMessage()));
        }
    }

    /** A copy of a mapping, which the caller puts into the output. It leaves out the keys {@code but}. */
    JsonObject copy(String... but) throws ConfigException {
        if (value != null && !(value instanceof YamlNode.Pairs)) {
            throw mistake("expected a mapping");
        }
        JsonObject copy = value == null
                ? new JsonObject()
                : new JsonObject(Json.encode(manifest().plain(value)));
        Stream.of(but).forEach(copy::remove);
        copy.fieldNames().forEach(key -> at(key).account());
        return copy;
    }

    /** The labels or annotations here that are the user's own, and not those of the project that it came from. */
    JsonObject usersEntries() throws ConfigException {
        JsonObject entries = new JsonObject();
        for (String key : keys()) {
            if (!key.matches("([\\w.-]+\\.)?(knative\\.dev|keda\\.sh)/.*")
                    && !BOOKKEEPING.matcher(at(key).path).matches()) {
                entries.put(key, at(key).carry());
            }
        }
        return entries;
    }

    private void account() {
        source.whole().add(path);
        for (SourceField above = parent; above != null; above = above.parent) {
            source.partly().add(above.path);
        }
    }

    /** Tells the user something about it, in place of the default note "not carried over". */
    void note(String message) {
        account();
        noteWithoutAccounting(message);
    }

    void noteIfPresent(String message) {
        if (present()) {
            note(message);
        }
    }

    /** Tells the user something about it, and accounts for nothing. */
    void noteWithoutAccounting(String message) {
        source.notes().add(manifest().problem(line, withPath(message), Problem.Kind.WARNING));
    }

    ConfigException mistake(String message) {
        return manifest().mistake(line, withPath(message));
    }

    private String withPath(String message) {
        return path.isEmpty() ? message : path + ": " + message;
    }

    /** Names each largest part of which nothing is accounted for. */
    void noteTheRest() {
        if (value == null
                || source.whole().contains(path)
                || BOOKKEEPING.matcher(path).matches()) {
            return;
        }
        boolean opened = path.isEmpty()
                || path.matches("(.*\\.)?(spec|metadata|annotations|labels)")
                || source.partly().contains(path);
        if (!(value instanceof YamlNode.Text) && (opened || (keys().isEmpty() && listed().isEmpty()))) {
            keys().forEach(key -> at(key).noteTheRest());
            listed().forEach(SourceField::noteTheRest);
        } else {
            note("not carried over");
        }
    }
}
