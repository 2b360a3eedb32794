package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.LifecycleBuilder;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Which pods go, and what Wakeline does when others set the replicas too. */
@Execution(ExecutionMode.CONCURRENT)
class ReplicasIT {
    @RegisterExtension
    static final Installation wakeline = new Installation();

    @Test
    void scaleInSparesTheBusyPodEvenIfKubernetesWouldPickIt() throws IOException {
        App app =
                wakeline.app("busy").with("max-scale", "3").with("window", "2s").create();
        String busy = app.get("/").field("pod");
        URI address = wakeline.traffic().root();
        try (Socket upload = new Socket(address.getHost(), address.getPort())) {
            upload.setSoTimeout(120_000);
            String unfinished =
                    "POST / HTTP/1.1\r\nHost: " + app.host() + "\r\nConnection: close\r\nContent-Length: 2\r\n\r\n1";
            upload.getOutputStream().write(unfinished.getBytes(StandardCharsets.US_ASCII));
            Cluster.await("the upload").until(() -> app.revision().getInteger("inFlight") == 1);
            Cluster.kubectl(
                            "annotate",
                            "pod",
                            busy,
                            "controller.kubernetes.io/pod-deletion-cost=-100",
                            "--namespace",
                            app.namespace())
                    .orFail();
            app.annotate("min-scale", "3");
            Cluster.await("three pods").until(() -> app.revision().getInteger("ready") == 3);

            app.annotate("min-scale", "0");
            Cluster.await("one pod").until(() -> app.pods().size() == 1);
            assertThat(app.pods().get(0).getMetadata().getName()).isEqualTo(busy);

            upload.getOutputStream().write('2');
            assertThat(new String(upload.getInputStream().readAllBytes(), StandardCharsets.US_ASCII))
                    .startsWith("HTTP/1.1 200")
                    .contains("pod=" + busy, "bytes=2");
        }
    }

    @Test
    void aNamedPortChangesInARollingUpdateWithNoFailedRequest() {
        // The hook stands for an app that finishes its requests on SIGTERM, which the test app does not.
        App app = wakeline.app("roll")
                .withProbe()
                .withReplicas(2)
                .with("min-scale", "2")
                .editContainer(container -> container.setLifecycle(new LifecycleBuilder()
                        .withNewPreStop()
                        .withNewSleep(8L)
                        .endPreStop()
                        .build()))
                .editContainer(container -> container.getReadinessProbe().setPeriodSeconds(1))
                .editContainer(container -> container.getReadinessProbe().setTimeoutSeconds(10))
                .create();
        assertThat(app.get("/").field("port")).isEqualTo("8080");

        LoadGenerator load = app.load(4, "/slow/200");
        try (load) {
            Cluster.await("both old pods to answer").until(() -> load.pods().size() == 2);
            Set<String> old = load.pods();
            app.patch("""
                    {"spec": {"template": {"spec": {"containers": [{"name": "app",
                      "ports": [{"containerPort": 8080, "$patch": "delete"}, {"containerPort": 9090, "name": "http"}],
                      "env": [{"name": "PORTS", "value": "9090"}]}]}}}}
                    """);
            Cluster.await("the old pods to be gone")
                    .until(() -> old.stream()
                            .allMatch(name -> Cluster.API
                                            .pods()
                                            .inNamespace(app.namespace())
                                            .withName(name)
                                            .get()
                                    == null));
            Cluster.await("both new pods to answer").until(() -> load.pods().size() == 4);
        }
        assertThat(load.failures()).isEmpty();
        assertThat(app.get("/").field("port")).isEqualTo("9090");
    }

    @Test
    void oldPodsServeOnWhileAnUpdateThatChangesTheirOnlyPortIsStuck() {
        App app = wakeline.app("stuck").withReplicas(1).create();
        String old = app.get("/").field("pod");

        app.patch("""
                {"spec": {"template": {"spec": {"schedulingGates": [{"name": "never"}], "containers": [{"name": "app",
                  "ports": [{"containerPort": 8080, "$patch": "delete"}, {"containerPort": 9090, "name": "web"}]}]}}},
                 "metadata": {"annotations": {"wakeline.io/hosts": "edited.test"}}}
                """);

        for (HttpEndpoint interceptor : wakeline.interceptors()) {
            TimedResponse answer = Cluster.await("the edit")
                    .until(() -> interceptor.get("edited.test", "/"), one -> one.status() != 404);
            assertThat(answer.field("pod")).isEqualTo(old);
        }
    }

    @Test
    void aWriterThatKeepsResettingTheReplicasIsNamedAndNotFought() {
        App app = wakeline.app("synced")
                .withReplicas(2)
                .with("window", "1s")
                .with("sleep-after", "1s")
                .create();
        for (int i = 0; i < 2; i++) {
            Cluster.await("sleep").until(() -> app.revision().getString("state").equals("asleep"));
            Cluster.kubectl(
                            "patch",
                            "deployment/synced",
                            "--field-manager=gitops",
                            "--patch={\"spec\":{\"replicas\":2}}",
                            "--namespace",
                            app.namespace())
                    .orFail();
            Cluster.await("the raise to be seen")
                    .until(() -> !app.revision().getString("state").equals("asleep"));
        }

        Cluster.await("an Event")
                .untilAsserted(() -> assertThat(app.events())
                        .anyMatch(event -> event.startsWith("Overruled: gitops ") && event.contains("will not lower")));
        Cluster.await("the back-off")
                .untilAsserted(() -> assertThat(app.revision().getString("reason"))
                        .isEqualTo("not lowered, because gitops keeps raising the replicas"));
        assertThat(app.replicas()).isEqualTo(2);
        assertThat(app.get("/").status()).isEqualTo(200);
    }

    @Test
    void withAnHpaWakelineOnlyWakesAndPutsToSleep() {
        App app = wakeline.app("auto").with("window", "1s").create();
        Cluster.kubectl("autoscale", "deployment/auto", "--min=2", "--max=4", "--namespace", app.namespace())
                .orFail();
        Cluster.await("an Event")
                .untilAsserted(() ->
                        assertThat(app.events()).anyMatch(event -> event.contains("HorizontalPodAutoscaler auto")));
        AuditLog audit = wakeline.audit();

        LoadGenerator load = app.load(2, "/slow/200");
        try (load) {
            Cluster.await("the HPA's second pod to answer")
                    .until(() -> load.pods().size() == 2);
            long before = load.served();
            Cluster.await("some windows").until(() -> load.served() > before + 30);
            assertThat(app.replicas()).isEqualTo(2);
        }
        assertThat(load.failures()).isEmpty();

        app.annotate("sleep-after", "1s");
        app.awaitReplicas(0);
        Cluster.await("a wake and a sleep")
                .untilAsserted(() -> assertThat(audit.writesTo("deployments/scale"))
                        .filteredOn(write -> write.name().equals("auto") && write.code() == 200)
                        .hasSize(2));
    }

    @Test
    void removingTheLabelWakesOnlyWhatWakelinePutToSleep() {
        App off = wakeline.app("off").create();
        App scaled =
                wakeline.app("scaled").withReplicas(1).with("sleep-after", "1h").create();
        App app = wakeline.app("leaver")
                .withReplicas(2)
                .with("window", "1s")
                .with("sleep-after", "1s")
                .create();
        app.awaitReplicas(0);
        assertThat(app.get("/").status()).isEqualTo(200);
        Cluster.await("Events")
                .untilAsserted(() -> assertThat(app.events())
                        .anyMatch(event -> event.startsWith("Waking: "))
                        .filteredOn(event -> event.startsWith("Sleeping: "))
                        .hasSize(2));

        // Who set a zero is not known if the lead changes hands around it, so it may take another try.
        Cluster.await("a zero under one leader")
                .ignoreException(ConditionTimeoutException.class)
                .untilAsserted(() -> {
                    scaled.scaleByHand(2);
                    Cluster.await("two pods")
                            .atMost(Duration.ofSeconds(30))
                            .until(() -> scaled.revision().getInteger("ready") == 2);
                    scaled.scaleByHand(0);
                    Cluster.await("the zero to be stored")
                            .atMost(Duration.ofSeconds(10))
                            .untilAsserted(() ->
                                    assertThat(wakeline.stored("register")).containsPattern("/scaled\":[^]]*parked"));
                });

        List.of(off, scaled, app)
                .forEach(one -> one.patch("{\"metadata\": {\"labels\": {\"wakeline.io/enabled\": null}}}"));

        app.awaitReplicas(2);
        assertThat(app.get("/").outcome()).isEqualTo("no-route");
        Cluster.await("all three to be let go")
                .untilAsserted(
                        () -> assertThat(wakeline.stored("register")).doesNotContain("/off", "/scaled", "/leaver"));
        assertThat(List.of(off, scaled)).map(App::replicas).containsOnly(0);
    }
}
