package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What {@code wakeline import} writes, and the examples, against the API server. */
class ImportIT {
    @RegisterExtension
    static final Installation wakeline = new Installation().set("replicaCount", 1);

    private static String wakeline(String command, String input) {
        Command result = Command.run(
                List.of(
                        "sh",
                        "-c",
                        "java -XX:TieredStopAtLevel=1 -jar ../proxy/target/wakeline.jar $0 - 2>/dev/null",
                        command),
                input);
        return result.orFail();
    }

    private static App unenrolled(String name) {
        return wakeline.app(name)
                .edit(deployment -> {
                    deployment.getMetadata().setLabels(Map.of());
                    deployment.getMetadata().setAnnotations(Map.of());
                })
                .submit();
    }

    @Test
    void oneOfEachKindServesARequestFromZero() {
        List<App> apps = List.of(wakeline.app("knative"), unenrolled("scaled"), unenrolled("routed"));
        String manifests = wakeline("import", """
    apiVersion: serving.knative.dev/v1
    kind: Service
    metadata: {name: knative, namespace: %1$s}
    spec:
      template:
        metadata: {annotations: {autoscaling.knative.dev/window: 6s}}
        spec:
          containers: [{image: "%2$s", resources: {requests: {cpu: 10m}}, readinessProbe: {httpGet: {path: /ready}}}]
    status: {url: "http://knative.%1$s.test"}
    ---
    apiVersion: http.keda.sh/v1alpha1
    kind: HTTPScaledObject
    metadata: {name: scaled, namespace: %1$s}
    spec:
      hosts: [scaled.%1$s.test]
      scaleTargetRef: {name: scaled, service: scaled, port: 80}
    ---
    apiVersion: http.keda.sh/v1beta1
    kind: InterceptorRoute
    metadata: {name: routed, namespace: %1$s}
    spec:
      target: {service: routed, portName: http}
      rules: [{hosts: [routed.%1$s.test]}]
      scalingMetric: {concurrency: {targetValue: 10}}
    """.formatted(wakeline.namespace(), System.getProperty("app.image")));
        assertThat(wakeline("check", manifests)).contains("3 labelled Deployments", "0 mistakes");

        Command.run(
                        List.of(
                                "kubectl",
                                "apply",
                                "--server-side",
                                "--field-manager=wakeline-import",
                                "--filename",
                                "-"),
                        manifests)
                .orFail();

        Cluster.await("all to sleep")
                .until(() -> wakeline.status().getJsonArray("revisions").stream()
                                .filter(one ->
                                        ((JsonObject) one).getString("state").equals("asleep"))
                                .count()
                        == 3);
        List<CompletableFuture<TimedResponse>> answers = apps.stream()
                .map(app -> wakeline.traffic().send("POST", app.host(), "/"))
                .toList();
        assertThat(answers)
                .map(answer -> answer.join().field("pod").split("-", 2)[0])
                .containsExactly("knative", "scaled", "routed");
        assertThat(wakeline.problems()).isEmpty();
    }

    @Test
    void theApiServerTakesEveryExample() {
        assertThat(Cluster.kubectl(
                                "apply",
                                "--dry-run=server",
                                "--namespace",
                                wakeline.namespace(),
                                "--filename",
                                "examples")
                        .orFail()
                        .lines())
                .hasSize(9);
    }
}
