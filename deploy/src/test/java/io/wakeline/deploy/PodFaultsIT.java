package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.EnvFromSourceBuilder;
import io.fabric8.kubernetes.api.model.ProbeBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pods that start late or never. */
@Execution(ExecutionMode.CONCURRENT)
class PodFaultsIT {
    @RegisterExtension
    static final Installation wakeline = new Installation().withNamespaces(2).set("replicaCount", 1);

    /** What often passes is waited out for half of this. */
    private static App impatient(String namespace, String name) {
        return wakeline.app(namespace, name).with("progress-deadline", "50s");
    }

    /** The request is refused long before its timeout, and the owner, not the client, is told why. */
    private static void failsFast(App app, String cause) {
        TimedResponse answer = app.get("/");
        assertThat(answer.status()).isEqualTo(503);
        assertThat(answer.outcome()).isEqualTo("revision-failing");
        assertThat(answer.body()).doesNotContainPattern(cause);
        Cluster.await("the cause in status")
                .untilAsserted(
                        () -> assertThat(app.revision().getString("reason")).containsPattern(cause));
        Cluster.await("the cause in an Event")
                .untilAsserted(() -> assertThat(app.events())
                        .anySatisfy(event ->
                                assertThat(event).startsWith("CannotStart: ").containsPattern(cause)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPostToAPodThatIsReadyBeforeItsPortAcceptsArrivesOnce(boolean lyingProbe) {
        App app = wakeline.app("hasty-" + lyingProbe).listeningAfter(Duration.ofSeconds(6));
        if (lyingProbe) {
            app.editContainer(container -> container.setReadinessProbe(new ProbeBuilder()
                    .withNewExec()
                    .withCommand("true")
                    .endExec()
                    .withPeriodSeconds(1)
                    .withTimeoutSeconds(30)
                    .build()));
        }
        CompletableFuture<TimedResponse> post =
                wakeline.traffic().send("POST", app.create().host(), "/");

        TimedResponse answer = post.join();
        assertThat(answer.status()).isEqualTo(200);
        assertThat(answer.field("bytes")).isEqualTo("5");
        assertThat(app.get("/").field("count")).isEqualTo("2");
        assertThat(app.pods().get(0).getStatus().getConditions())
                .filteredOn(condition -> condition.getType().equals("Ready")
                        && condition.getStatus().equals("True"))
                .singleElement()
                .satisfies(ready ->
                        assertThat(Instant.parse(ready.getLastTransitionTime())).isBefore(answer.portOpened()));
    }

    @Test
    void anImageThatCannotBePulledFailsFastAndGoesToZeroAtTheDeadline() {
        // A registry on the node's loopback, where nothing listens.
        App app = impatient(wakeline.namespace(), "no-image")
                .editContainer(container -> container.setImage("127.0.0.1:1/missing:1"))
                .create();
        failsFast(app, "ErrImagePull|ImagePullBackOff");

        app.annotate("progress-deadline", "2s");
        app.awaitReplicas(0);
        Cluster.await("an Event")
                .untilAsserted(() -> assertThat(app.events()).anyMatch(event -> event.startsWith("Failed: ")));

        app.patch("""
                {"metadata": {"annotations": {"wakeline.io/progress-deadline": null}},
                 "spec": {"template": {"spec": {"containers": [{"name": "app", "image": "%s"}]}}}}
                """.formatted(System.getProperty("app.image")));
        Cluster.await("the mended app").until(() -> app.get("/").status() == 200);
    }

    @Test
    void aMissingSecretFailsFastUntilItIsCreated() {
        App app = impatient(wakeline.namespace(), "no-secret")
                .editContainer(container -> container
                        .getEnvFrom()
                        .add(new EnvFromSourceBuilder()
                                .withNewSecretRef("late", false)
                                .build()))
                .create();
        failsFast(app, "secret \"late\" not found");

        Cluster.kubectl(
                        "create",
                        "secret",
                        "generic",
                        "late",
                        "--from-literal=VERSION=7",
                        "--namespace",
                        app.namespace())
                .orFail();
        assertThat(Cluster.await("the mended app")
                        .until(() -> app.get("/"), answer -> answer.status() == 200)
                        .field("version"))
                .isEqualTo("7");
    }

    @Test
    void aConfigMapThatComesAfterTheWakeIsWaitedFor() {
        App app = wakeline.app("late-config")
                .editContainer(container -> container
                        .getEnvFrom()
                        .add(new EnvFromSourceBuilder()
                                .withNewConfigMapRef("late", false)
                                .build()))
                .create();
        CompletableFuture<TimedResponse> held = wakeline.traffic().send("GET", app.host(), "/");
        // Not the Event, which waits for a leader.
        Cluster.await("the cause in status")
                .until(() -> held.isDone()
                        || wakeline.problems().stream()
                                .anyMatch(problem -> problem.contains("configmap \"late\" not found")));

        Cluster.apply(
                app.namespace(),
                "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: late}, data: {VERSION: '8'}}");

        assertThat(held.join().status()).isEqualTo(200);
        assertThat(held.join().field("version")).isEqualTo("8");
    }

    @Test
    void aMissingSecretVolumeFailsFast() {
        App app = impatient(wakeline.namespace(), "no-volume").create();
        app.patch("""
                {"spec": {"template": {"spec": {
                  "volumes": [{"name": "keys", "secret": {"secretName": "keys"}}],
                  "containers": [{"name": "app", "volumeMounts": [{"name": "keys", "mountPath": "/keys"}]}]}}}}
                """);
        Cluster.await("the new template")
                .until(() -> Long.valueOf(2).equals(app.deployment().getStatus().getObservedGeneration()));
        failsFast(app, "secret \"keys\" not found");
    }

    @Test
    void aUsedUpQuotaFailsFast() {
        String namespace = wakeline.namespaces().get(1);
        Cluster.kubectl("create", "quota", "none", "--hard=pods=0", "--namespace", namespace)
                .orFail();
        failsFast(impatient(namespace, "poor").create(), "quota: none");
    }

    @Test
    void threeCrashesInARowFailFast() {
        failsFast(
                wakeline.app("crash")
                        .editContainer(container -> container.setCommand(List.of("sh", "-c", "exit 3")))
                        .create(),
                "exit code 3");
    }
}
