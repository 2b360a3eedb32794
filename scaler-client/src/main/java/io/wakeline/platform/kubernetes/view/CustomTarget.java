package io.wakeline.platform.kubernetes.view;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.vertx.core.json.JsonObject;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes a {@link ScaleTarget} of an object of a listed kind, of which only the Scale has a known shape. */
public final class CustomTarget {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    private CustomTarget() {}

    /** With what its {@code spec.template} and {@code spec.selector} tell, if they are like a Deployment's. */
    public static ScaleTarget of(ObjectRef.Kind kind, GenericKubernetesResource object) {
        PodTemplateSpec template = field(object, "template", PodTemplateSpec.class)
                .filter(one -> one.getSpec() != null)
                .orElseGet(() -> new PodTemplateSpec(null, new PodSpec()));
        LabelSelector selector = field(object, "selector", LabelSelector.class).orElse(null);
        ScaleTarget.Declared declared = ScaleTarget.declared(object.getMetadata(), template, selector, null, false);
        return ScaleTarget.create(kind, object.getMetadata(), null, false, Optional.empty(), declared);
    }

    private static <T> Optional<T> field(GenericKubernetesResource object, String name, Class<T> type) {
        try {
            return JsonPaths.all(object.getAdditionalProperties(), "spec", name)
                    .findFirst()
                    .map(value -> JSON.convertValue(value, type));
        } catch (IllegalArgumentException e) {
            return Optional.empty(); // This kind means something else by that name.
        }
    }

    /** With the size, the version and the selector of its Scale. */
    public static ScaleTarget scaled(ScaleTarget target, JsonObject scale) {
        String selector = scale.getJsonObject("status", new JsonObject()).getString("selector", "");
        return with(
                target,
                Long.parseLong(scale.getJsonObject("metadata").getString("resourceVersion")),
                scale.getJsonObject("spec", new JsonObject()).getInteger("replicas", 0),
                target,
                selector.isEmpty() ? target.declared().selector() : selector);
    }

    /** With the pods of a workload that it owns, if its selector allows, since an operator's kind has no template. */
    public static ScaleTarget running(ScaleTarget target, Stream<ScaleTarget> owned) {
        String selector = target.declared().selector();
        return owned.filter(one -> LabelQuery.parse(selector)
                        .filter(query -> query.matches(one.declared().podLabels()))
                        .isPresent())
                .min(Comparator.comparing(one -> one.ref().name()))
                .map(one -> with(
                        target,
                        target.version(),
                        target.replicas(),
                        one,
                        selector.isEmpty() ? one.declared().selector() : selector))
                .orElse(target);
    }

    private static ScaleTarget with(
            ScaleTarget target, long version, int replicas, ScaleTarget podSource, String selector) {
        ScaleTarget.Declared own = target.declared();
        ScaleTarget.Declared pods = podSource.declared();
        Map<String, String> labels = pods.podLabels().isEmpty()
                ? LabelQuery.parse(selector).map(LabelQuery::required).orElse(Map.of())
                : pods.podLabels();
        return new ScaleTarget(
                target.ref(),
                target.uid(),
                version,
                target.created(),
                replicas,
                target.writer(),
                target.blocksApply(),
                podSource.rolling(),
                podSource.failure(),
                new ScaleTarget.Declared(
                        own.annotations(),
                        pods.ports(),
                        labels,
                        selector,
                        pods.template(),
                        own.deadlineSeconds(),
                        pods.probes(),
                        own.label(),
                        own.owner(),
                        pods.deletesVolumes()));
    }
}
