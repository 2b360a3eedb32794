package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.ProbeBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** An enrolled Deployment of the test app. Describe it, then {@link #create} it. By default it is asleep. */
final class App {
    private final Installation wakeline;
    private final String namespace;
    private final String name;
    private final Deployment draft;

    App(Installation wakeline, String namespace, String name) {
        this.wakeline = wakeline;
        this.namespace = namespace;
        this.name = name;
        this.draft = Cluster.API
                .getKubernetesSerialization()
                .unmarshal("""
                apiVersion: apps/v1
                kind: Deployment
                metadata:
                  name: %1$s
                  namespace: %2$s
                  labels: {wakeline.io/enabled: "true"}
                  annotations: {wakeline.io/hosts: %3$s}
                spec:
                  replicas: 0
                  selector: {matchLabels: {app: %1$s}}
                  template:
                    metadata: {labels: {app: %1$s}}
                    spec:
                      automountServiceAccountToken: false
                      containers:
                        - name: app
                          image: %4$s
                          ports: [{name: http, containerPort: 8080}]
                          # With no request, a pod gets next to no CPU on a busy machine.
                          resources: {requests: {cpu: 10m}}
                          env: [{name: NAMESPACE, value: %2$s}]
                """.formatted(name, namespace, host(), System.getProperty("app.image")), Deployment.class);
    }

    String name() {
        return name;
    }

    String namespace() {
        return namespace;
    }

    String host() {
        return name + "." + namespace + ".test";
    }

    /** A setting, without {@code wakeline.io/}. */
    App with(String key, String value) {
        return edit(deployment -> deployment.getMetadata().getAnnotations().put("wakeline.io/" + key, value));
    }

    /** With nothing of Wakeline's on it. */
    App unlabelled() {
        return edit(deployment -> {
            deployment.getMetadata().getLabels().clear();
            deployment.getMetadata().getAnnotations().clear();
        });
    }

    App withReplicas(int replicas) {
        return edit(deployment -> deployment.getSpec().setReplicas(replicas));
    }

    /** One of the test app's variables. */
    App withEnv(String variable, String value) {
        return editContainer(container -> container.getEnv().add(new EnvVar(variable, value, null)));
    }

    App listeningAfter(Duration delay) {
        return withEnv("LISTEN_AFTER_MS", Long.toString(delay.toMillis()));
    }

    /** An HTTP readiness probe with Kubernetes' default timing. */
    App withProbe() {
        return editContainer(container -> container.setReadinessProbe(new ProbeBuilder()
                .withNewHttpGet()
                .withPath("/ready")
                .withNewPort("http")
                .endHttpGet()
                .build()));
    }

    App editContainer(Consumer<Container> change) {
        return edit(deployment -> change.accept(
                deployment.getSpec().getTemplate().getSpec().getContainers().get(0)));
    }

    App edit(Consumer<Deployment> change) {
        change.accept(draft);
        return this;
    }

    /** Creates it, and waits until every interceptor knows it. A status is the leader's, and only metrics are each one's own. */
    App create() {
        submit();
        Cluster.await(name + " to be known")
                .until(() -> wakeline.somePods().stream()
                        .allMatch(pod -> hasQueue(pod)
                                && revisionIn(Installation.status(pod)).isPresent()));
        return this;
    }

    private boolean hasQueue(Pod interceptor) {
        return Cluster.endpoint(interceptor, 9090)
                .get("/metrics")
                .body()
                .contains("namespace=\"" + namespace + "\",revision=\"" + name + "\"");
    }

    /** As it is described, for a chart. */
    String yaml() {
        return Cluster.API.getKubernetesSerialization().asYaml(draft);
    }

    /** Creates it without waiting. */
    App submit() {
        Cluster.API.resource(draft).create();
        return this;
    }

    /** Changes a setting of the live Deployment. */
    void annotate(String key, String value) {
        patch(JsonObject.of("metadata", JsonObject.of("annotations", JsonObject.of("wakeline.io/" + key, value)))
                .encode());
    }

    /** Applies a strategic merge patch, in JSON, to the live Deployment. */
    void patch(String json) {
        Cluster.API
                .apps()
                .deployments()
                .inNamespace(namespace)
                .withName(name)
                .patch(PatchContext.of(PatchType.STRATEGIC_MERGE), json);
    }

    void scaleByHand(int replicas) {
        Cluster.kubectl("scale", "deployment/" + name, "--replicas=" + replicas, "--namespace", namespace)
                .orFail();
    }

    Deployment deployment() {
        return Cluster.API
                .apps()
                .deployments()
                .inNamespace(namespace)
                .withName(name)
                .require();
    }

    int replicas() {
        return deployment().getSpec().getReplicas();
    }

    void awaitReplicas(int replicas) {
        Cluster.await(name + "'s replicas")
                .untilAsserted(() -> assertThat(replicas()).isEqualTo(replicas));
    }

    List<Pod> pods() {
        return Cluster.pods(namespace, "app", name);
    }

    /** The Events about objects of its name, as {@code Reason: message}. */
    List<String> events() {
        return Cluster.events(namespace, Map.of("involvedObject.name", name));
    }

    /** Its entry in Wakeline's status. */
    JsonObject revision() {
        return revisionIn(wakeline.status()).orElseThrow(() -> new AssertionError(name + " is not in the status"));
    }

    private Optional<JsonObject> revisionIn(JsonObject status) {
        return status.getJsonArray("revisions").stream()
                .map(JsonObject.class::cast)
                .filter(entry -> entry.getString("namespace").equals(namespace)
                        && entry.getString("name").equals(name))
                .findFirst();
    }

    /** A request through Wakeline. */
    TimedResponse get(String path) {
        return wakeline.traffic().get(host(), path);
    }

    /** Load through all the interceptors. */
    LoadGenerator load(int clients, String path) {
        return LoadGenerator.start(clients, wakeline.interceptors(), host(), path);
    }
}
