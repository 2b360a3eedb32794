package io.wakeline.tools.check;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.view.CustomTarget;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ResourceName;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import io.wakeline.tools.check.OfflineCluster.Located;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/** Tells which objects are workloads by {@code --kinds}, and what their Scales say or would say. */
final class ListedKinds {
    /** Matches no pod and requires no label. With no selector at all, the plan would leave the workload alone. */
    private static final String UNKNOWN_SELECTOR = WakelineLabels.PREFIX + "unknown";

    private final List<ResourceName> names;
    private final Map<ObjectRef, JsonObject> scales;

    private ListedKinds(List<ResourceName> names, Map<ObjectRef, JsonObject> scales) {
        this.names = names;
        this.scales = scales;
    }

    static ListedKinds inFiles(List<ResourceName> names) {
        return new ListedKinds(names, Map.of());
    }

    static ListedKinds onCluster(Map<ObjectRef, JsonObject> scales) {
        return new ListedKinds(List.of(), scales);
    }

    boolean lists(Manifest manifest) {
        ObjectRef ref = manifest.ref();
        return ref.kind().custom()
                && (scales.containsKey(ref) || names.stream().anyMatch(name -> names(name, ref.kind())));
    }

    /** Only a cluster knows a kind's plural, so each usual one will do. */
    private static boolean names(ResourceName name, ObjectRef.Kind kind) {
        String word = kind.word().toLowerCase(Locale.ROOT);
        return name.group().equals(kind.group())
                && List.of(word, word + "s", word + "es", word.replaceFirst("y$", "ies"))
                        .contains(name.resource());
    }

    /** {@code onDoubt} hears what a file cannot tell. */
    ScaleTarget target(Manifest manifest, GenericKubernetesResource object, Consumer<String> onDoubt) {
        ScaleTarget target = CustomTarget.of(manifest.ref().kind(), object);
        JsonObject scale = scales.get(target.ref());
        if (scale != null) {
            return CustomTarget.scaled(target, scale);
        }
        boolean podsKnown = !target.declared().podLabels().isEmpty();
        onDoubt.accept("only the cluster knows whether it has a /scale with a selector"
                + (podsKnown ? "" : ", which pods it runs, and so which Services lead to it")
                + "; check that with --namespace once it is applied");
        String replicas = manifest.yaml().text("spec", "replicas");
        return CustomTarget.scaled(
                target,
                JsonObject.of(
                        "metadata", JsonObject.of("resourceVersion", "0"),
                        "spec",
                                JsonObject.of(
                                        "replicas", replicas.matches("\\d{1,9}") ? Integer.parseInt(replicas) : 1),
                        "status",
                                JsonObject.of(
                                        "selector", target.declared().selector().isEmpty() ? UNKNOWN_SELECTOR : "")));
    }

    /** Whether a file says nothing of the workload's pods, and so nothing of their ports. */
    static boolean podsUnknown(Located<ScaleTarget> target) {
        return target.view().ref().kind().custom()
                && target.manifest().inFile()
                && !YamlPaths.has(target.manifest().yaml(), "spec", "template", "spec", "containers");
    }
}
