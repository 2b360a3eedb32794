package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ObjectReference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A cluster that several teams share, with their own tools, policies and mistakes. */
@Execution(ExecutionMode.CONCURRENT)
class TenantsIT {
    @RegisterExtension
    static final Installation wakeline = new Installation().withNamespaces(3).set("replicaCount", 1);

    private final String other = wakeline.namespaces().get(1);

    private static App drowsy(App app) {
        return app.with("sleep-after", "1s").with("window", "1s");
    }

    private static void awaitEvent(App app, String... parts) {
        Cluster.await("an Event on " + app.name())
                .untilAsserted(() -> assertThat(app.events())
                        .anySatisfy(event -> assertThat(event).contains(parts)));
    }

    private static void awaitProblem(String... parts) {
        Cluster.await("a problem in status")
                .untilAsserted(() -> assertThat(wakeline.problems())
                        .anySatisfy(problem -> assertThat(problem).contains(parts)));
    }

    @Test
    void hugeAnnotationsAreRefusedAndAnotherNamespacesAppWakesAndSleeps() {
        App hours = wakeline.app(other, "hours")
                .with("awake-hours", "01:00-02:00,".repeat(21_000))
                .submit();
        App path = wakeline.app(other, "path")
                .with("paths", "/" + "x".repeat(51_000))
                .submit();
        App victim = drowsy(wakeline.app("victim")).create();

        assertThat(victim.get("/").status()).isEqualTo(200);
        victim.awaitReplicas(0);

        awaitEvent(hours, "wakeline.io/awake-hours", "is longer than the limit");
        awaitEvent(path, "wakeline.io/paths", "is longer than the limit");
    }

    @Test
    void aHostWithinAnothersWildcardIsServedOnlyOnceItsOwnerAllowsIt() {
        App owner = wakeline.app("wild").with("hosts", "*.wild.test").create();
        Cluster.await("the claim").until(() -> stored().contains("*.wild.test"));
        App guest =
                wakeline.app(other, "login").with("hosts", "login.wild.test").create();

        assertThat(wakeline.traffic().get("login.wild.test", "/").field("namespace"))
                .isEqualTo(owner.namespace());
        awaitEvent(guest, "RouteConflict", "overlaps with *.wild.test");

        owner.annotate("share-hosts-with", other);
        Cluster.await("the guest to answer")
                .until(() -> wakeline.traffic()
                        .get("login.wild.test", "/")
                        .field("namespace")
                        .equals(other));
    }

    @Test
    void aNamespaceWithMoreThanOneConfigMapsWorthOfRoutesIsWarnedAndStillSleeps() {
        String greedy = wakeline.namespaces().get(2);
        String paths =
                IntStream.range(0, 15).mapToObj(i -> "/" + i + "x".repeat(2000)).collect(Collectors.joining(","));
        wakeline.app("modest").create();
        App first = drowsy(wakeline.app(greedy, "a-first")).withReplicas(1).create();
        IntStream.range(0, 9)
                .forEach(i -> wakeline.app(greedy, "large-" + i)
                        .with("hosts", "a#.test, b#.test, c#.test, d#.test".replace("#", "" + i))
                        .with("paths", paths)
                        .submit());

        awaitProblem(greedy + "/large-8", "has used its 1000000 bytes");

        first.awaitReplicas(0);
        drowsy(wakeline.app("afterwards")).withReplicas(1).create().awaitReplicas(0);
        assertThat(wakeline.stored("register-2")).isNotEmpty();
    }

    @Test
    void helmUpgradesAReleaseThatIsAwakeOrAsleep(@TempDir Path chart) throws IOException {
        App app = drowsy(wakeline.app("charted")).withReplicas(2);
        Files.writeString(chart.resolve("Chart.yaml"), "{apiVersion: v2, name: charted, version: 1.0.0}");
        app.with("sleep-after", "1h");
        upgrade(app, chart);

        app.awaitReplicas(1);
        Cluster.await("Wakeline to give up the replicas")
                .until(() -> app.deployment().getMetadata().getManagedFields().stream()
                        .noneMatch(entry -> entry.getManager().startsWith("wakeline")));
        drowsy(app);
        for (int i = 0; i < 3; i++) {
            upgrade(app, chart);
            app.awaitReplicas(0);
        }

        assertThat(app.events()).noneMatch(event -> event.startsWith("Overruled"));
    }

    private static void upgrade(App app, Path chart) throws IOException {
        Files.writeString(Files.createDirectories(chart.resolve("templates")).resolve("app.yaml"), app.yaml());
        Command.run(
                        "helm",
                        "upgrade",
                        "--install",
                        "--server-side=true",
                        "charted",
                        chart.toString(),
                        "--namespace",
                        app.namespace())
                .orFail();
    }

    @Test
    void aWakeThatAPolicyDeniesIsReportedUntilItIsAllowed() {
        App app = wakeline.app(other, "frozen").create();
        String policy = "freeze-" + other;
        Cluster.apply("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicy
                metadata: {name: %1$s}
                spec:
                  matchConstraints:
                    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %2$s}}
                    resourceRules:
                      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments/scale], resourceNames: [frozen], operations: [UPDATE]}
                  validations: [{expression: "false", message: change freeze}]
                ---
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicyBinding
                metadata: {name: %1$s}
                spec: {policyName: %1$s, validationActions: [Deny]}
                """.formatted(policy, other));
        CompletableFuture<TimedResponse> held;
        try {
            Cluster.await("the policy to take effect")
                    .until(() -> Cluster.kubectl(
                                    "scale",
                                    "deployment/frozen",
                                    "--replicas=1",
                                    "--dry-run=server",
                                    "--namespace",
                                    other)
                            .output()
                            .contains("change freeze"));
            held = wakeline.traffic().send("GET", app.host(), "/");

            awaitEvent(app, "CannotStart", "change freeze");
            awaitProblem(other + "/frozen", "it cannot be woken", "change freeze");
        } finally {
            Cluster.kubectl("delete", "validatingadmissionpolicy,validatingadmissionpolicybinding", policy)
                    .orFail();
        }

        assertThat(held.join().status()).isEqualTo(200);
        Cluster.await("the problem to go")
                .until(() -> wakeline.problems().stream().noneMatch(problem -> problem.contains("/frozen")));
    }

    @Test
    void aLabelledWorkloadOfAnotherKindIsReported() {
        Cluster.apply(other, """
                apiVersion: batch/v1
                kind: CronJob
                metadata: {name: nightly, labels: {wakeline.io/enabled: "true"}}
                spec:
                  schedule: "@daily"
                  suspend: true
                  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: none}]}}}}
                """);

        awaitProblem(other + "/nightly", "the CronJob has Wakeline's label");
        awaitEvent(wakeline.app(other, "nightly"), "serves only Deployments and StatefulSets");
    }

    @Test
    void aDeletedPeerSecretIsReported() {
        Cluster.kubectl("delete", "secret/supplied", "--namespace", wakeline.home())
                .orFail();

        Cluster.await("a problem in status").pollInterval(Duration.ofSeconds(3)).untilAsserted(() -> {
            // Any change to the pod makes the kubelet update its volumes, as it would within a minute or two.
            Cluster.kubectl(
                            "annotate",
                            "--overwrite",
                            "pods",
                            "--all",
                            "at=" + System.nanoTime(),
                            "--namespace",
                            wakeline.home())
                    .orFail();
            assertThat(wakeline.problems()).anyMatch(problem -> problem.matches(".*peer secret .* does not exist.*"));
        });
    }

    @Test
    void anEndpointSliceNamesThePodOfEachAddress() {
        wakeline.app("sliced").create();
        LabelledService service = new LabelledService(wakeline.namespace(), "sliced")
                .apply(LabelledService.ONE_PORT)
                .awaitEndpoints(wakeline);

        ObjectReference target = service.slices().get(0).getEndpoints().get(0).getTargetRef();

        assertThat(target)
                .extracting("kind", "namespace", "name")
                .containsExactly(
                        "Pod", wakeline.home(), wakeline.leader().getMetadata().getName());
    }

    private static String stored() {
        return wakeline.stored("register") + wakeline.stored("register-2") + wakeline.stored("register-3");
    }
}
