package io.wakeline.platform.kubernetes.view;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Objects made from pieces of YAML, each in flow style and without its outer braces. */
public final class YamlObjects {
    public static final String RUNNING = "state: {running: {startedAt: '2026-01-01T00:00:00Z'}}";

    private static final KubernetesSerialization YAML = new KubernetesSerialization();

    private YamlObjects() {}

    public static ScaleTarget deployment(String metadata, String spec, String status) {
        return ScaleTarget.of(YAML.unmarshal(
                "apiVersion: apps/v1\nkind: Deployment\nmetadata: {%s}\nspec: {%s}\nstatus: {%s}"
                        .formatted(metadata, spec, status),
                Deployment.class));
    }

    /** {@code annotations} are {@code key=value} with no prefix, and separated by semicolons. */
    public static String annotations(String annotations) {
        return Stream.of(annotations.split(";", -1))
                .filter(pair -> !pair.isBlank())
                .map(pair -> "wakeline.io/" + pair.strip().replaceFirst("=", ": '") + "'")
                .collect(Collectors.joining(", ", "annotations: {", "}"));
    }

    /** An object of a kind that has no model class. */
    public static GenericKubernetesResource generic(String metadata, String fields) {
        return YAML.unmarshal(
                "---\n{metadata: {namespace: shop, %s}, %s}".formatted(metadata, fields),
                GenericKubernetesResource.class);
    }

    public static ServiceView service(String metadata, String spec) {
        return ServiceView.of(YAML.unmarshal(
                "apiVersion: v1\nkind: Service\nmetadata: {namespace: shop, %s}\nspec: {%s}".formatted(metadata, spec),
                Service.class));
    }

    public static PodView pod(String spec, String status) {
        return pod(ownedBy("ReplicaSet", "api-v2-5d9c"), spec, status).orElseThrow();
    }

    static String ownedBy(String kind, String name) {
        return "ownerReferences: [{controller: true, kind: %s, name: %s}]".formatted(kind, name);
    }

    static Optional<PodView> pod(String metadata, String spec, String status) {
        return PodView.of(YAML.unmarshal("""
                apiVersion: v1
                kind: Pod
                metadata: {namespace: shop, name: api-x, uid: 0a1b2c3d-4e, labels: {pod-template-hash: 5d9c}, %s}
                spec: {%s}
                status: {%s}
                """.formatted(metadata, spec, status), Pod.class));
    }
}
