package io.wakeline.tools.check;

import io.vertx.core.json.JsonObject;
import io.wakeline.config.yaml.YamlFile;
import io.wakeline.config.yaml.YamlNode;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.problem.ConfigException;
import io.wakeline.problem.PrintableText;
import io.wakeline.problem.Problem;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * One Kubernetes object as it is written in a file, or as a cluster has it.
 *
 * @param apiVersion empty if it has none, as is {@code kind}
 * @param namespace its own, or else the one that it would be applied in
 */
public record Manifest(Path file, String apiVersion, String kind, String namespace, YamlNode yaml) {
    /** The line of all that is in no file. */
    static final int NO_LINE = 0;

    /** The API server leaves the kind out of the items of a list. */
    static Manifest onCluster(ObjectRef.Kind kind, JsonObject object) {
        object.getJsonObject("metadata", new JsonObject()).remove("managedFields");
        return of(Path.of(""), YamlPaths.of(object), kind.apiVersion(), kind.word(), "");
    }

    /** Stands for a Namespace that the files do not have. */
    static Manifest ofNamespace(String name) {
        return onCluster(ObjectRef.Kind.NAMESPACE, JsonObject.of("metadata", JsonObject.of("name", name)));
    }

    /** Every object of a file in order, with Lists opened. */
    public static List<Manifest> in(YamlFile file, String namespace) {
        List<Manifest> all = new ArrayList<>();
        for (YamlNode document : file.documents()) {
            Deque<Manifest> open = new ArrayDeque<>(List.of(of(file.name(), document, "", "", namespace)));
            while (!open.isEmpty()) {
                Manifest next = open.pop();
                YamlNode items = next.yaml
                        .find(List.of("items"))
                        .map(YamlNode.Pair::value)
                        .orElse(next.yaml);
                if (items instanceof YamlNode.Items list) {
                    // The API server leaves the kind out of the items of a DeploymentList.
                    String kind = next.kind.replaceFirst("List$", "");
                    for (int i = list.values().size() - 1; i >= 0; i--) {
                        open.push(of(file.name(), list.values().get(i), next.apiVersion, kind, namespace));
                    }
                } else {
                    all.add(next);
                }
            }
        }
        return all;
    }

    private static Manifest of(Path file, YamlNode yaml, String apiVersion, String kind, String namespace) {
        return new Manifest(
                file,
                or(yaml.text("apiVersion"), apiVersion),
                or(yaml.text("kind"), kind),
                or(yaml.text("metadata", "namespace"), namespace),
                yaml);
    }

    private static String or(String text, String otherwise) {
        return text.isEmpty() ? otherwise : text;
    }

    public String name() {
        return yaml.text("metadata", "name");
    }

    ObjectRef ref() {
        return isNamespace()
                ? ObjectRef.ofNamespace(name())
                : new ObjectRef(ObjectRef.Kind.of(kind, apiVersion), namespace, name());
    }

    /** For where the namespace is known. */
    String shortName() {
        return kind + " " + or(name(), yaml.text("metadata", "generateName"));
    }

    boolean inFile() {
        return yaml.line() != NO_LINE;
    }

    boolean isNamespace() {
        return is("v1", "Namespace");
    }

    /** Whether another object is its controller. */
    boolean controlled() {
        return YamlPaths.texts(yaml, "metadata", "ownerReferences", "controller")
                .anyMatch(YamlScalarTypes::isTrue);
    }

    public boolean is(String wantedVersion, String wantedKind) {
        return apiVersion.equals(wantedVersion) && kind.equals(wantedKind);
    }

    /** The line of the last of these keys that is there. */
    public int line(List<String> keys) {
        return keys.isEmpty()
                ? yaml.line()
                : yaml.find(keys).map(YamlNode.Pair::line).orElseGet(() -> line(keys.subList(0, keys.size() - 1)));
    }

    /** A part of it as maps, lists and scalars, typed as kubectl would. */
    public Object plain(YamlNode part) throws ConfigException {
        return YamlScalarTypes.value(this, part, 0);
    }

    /** Its text is safe to print. */
    public Problem problem(int line, String message, Problem.Kind kind) {
        return inFile()
                ? new Problem(PrintableText.of(file + ":" + line), PrintableText.of(this + ": " + message), kind)
                : new Problem(PrintableText.of(toString()), PrintableText.of(message), kind);
    }

    public ConfigException mistake(int line, String message) {
        return inFile()
                ? new ConfigException(file, line, this + ": " + message)
                : new ConfigException(toString(), message);
    }

    @Override
    public String toString() {
        return or(kind, "object") + (name().isEmpty() ? "" : " " + (isNamespace() ? "" : namespace + "/") + name());
    }
}
