package io.wakeline.deploy;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A namespace that is, or can be, labelled. */
record Environment(Installation wakeline, String namespace) {
    static final String SELECTOR_KEY = "wakeline.io/intercepted-by";

    void label() {
        Cluster.kubectl("label", "namespace", namespace, "wakeline.io/enabled=true")
                .orFail();
    }

    void removeLabel() {
        Cluster.kubectl("label", "namespace", namespace, "wakeline.io/enabled-").orFail();
    }

    Command kubectl(String... args) {
        return Cluster.kubectl(Stream.concat(Stream.of("--namespace", namespace), Stream.of(args))
                .toArray(String[]::new));
    }

    /** The replicas of its Deployments and StatefulSets, by name. */
    Map<String, Integer> sizes() {
        Map<String, Integer> sizes = new TreeMap<>();
        Cluster.API
                .apps()
                .deployments()
                .inNamespace(namespace)
                .list()
                .getItems()
                .forEach(one ->
                        sizes.put(one.getMetadata().getName(), one.getSpec().getReplicas()));
        Cluster.API
                .apps()
                .statefulSets()
                .inNamespace(namespace)
                .list()
                .getItems()
                .forEach(one ->
                        sizes.put(one.getMetadata().getName(), one.getSpec().getReplicas()));
        return sizes;
    }

    boolean isAtZero() {
        return sizes().values().stream().allMatch(size -> size == 0);
    }

    void awaitZero() {
        Cluster.await(namespace + " to reach zero").until(this::isAtZero);
    }

    /** Until no pod runs any more. */
    void awaitAsleep() {
        awaitZero();
        Cluster.await(namespace + "'s pods to end")
                .until(() -> Cluster.API.pods().inNamespace(namespace).list().getItems().stream()
                        .allMatch(pod -> pod.getStatus().getPhase().equals("Succeeded")));
    }

    /** Its entry in Wakeline's status. */
    Optional<JsonObject> status() {
        return wakeline.status().getJsonArray("revisions").stream()
                .map(JsonObject.class::cast)
                .filter(entry -> entry.getString("namespace").equals(namespace) && entry.containsKey("members"))
                .findFirst();
    }

    List<String> events() {
        return Cluster.events(namespace, "Namespace", namespace);
    }

    Map<String, String> selector(String service) {
        return Cluster.API
                .services()
                .inNamespace(namespace)
                .withName(service)
                .require()
                .getSpec()
                .getSelector();
    }

    void awaitTakenOver(String service) {
        Cluster.await(service + " to be taken over")
                .until(() -> selector(service).containsKey(SELECTOR_KEY));
    }

    /** Whether a Service leads to any interceptor. */
    boolean leadsToWakeline(String service) {
        return new LabelledService(namespace, service)
                .slices().stream()
                        .anyMatch(slice -> slice.getEndpoints() != null
                                && !slice.getEndpoints().isEmpty());
    }

    /** The labels, annotations and spec of its workloads and Services, and the slices that Wakeline wrote. */
    Map<String, JsonObject> objects() {
        Map<String, JsonObject> objects = new TreeMap<>();
        JsonArray items = new JsonObject(kubectl("get", "deployments,statefulsets,services", "--output=json")
                        .orFail())
                .getJsonArray("items");
        for (int i = 0; i < items.size(); i++) {
            JsonObject item = items.getJsonObject(i);
            JsonObject metadata = item.getJsonObject("metadata");
            objects.put(
                    item.getString("kind") + "/" + metadata.getString("name"),
                    JsonObject.of(
                            "labels",
                            metadata.getValue("labels"),
                            "annotations",
                            metadata.getValue("annotations"),
                            "spec",
                            item.getValue("spec")));
        }
        kubectl(
                        "get",
                        "endpointslices",
                        "--output=name",
                        "--selector=endpointslice.kubernetes.io/managed-by=wakeline.io")
                .orFail()
                .lines()
                .forEach(slice -> objects.put(slice, new JsonObject()));
        return objects;
    }
}
