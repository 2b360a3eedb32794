package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.LifecycleBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Several Deployments of one app. */
class RolloutsIT {
    @RegisterExtension
    static final Installation wakeline = new Installation();

    private static App revision(String app, String name) {
        return wakeline.app(app + "-" + name)
                .with("app", app)
                .with("hosts", app + ".test")
                .with("window", "2s")
                .withProbe();
    }

    @Test
    void aBrokenRolloutAndAGoodOneFailNoRequestAndLeaveOneRevisionWithPods() {
        App first = revision("shop", "v1").with("min-scale", "1").create();
        LoadGenerator load = LoadGenerator.start(4, wakeline.interceptors(), "shop.test", "/slow/100");
        try (load) {
            Cluster.await("load").until(() -> load.served() > 10);

            App broken = revision("shop", "v2")
                    .with("progress-deadline", "3s")
                    .listeningAfter(Duration.ofHours(1))
                    .create();
            Cluster.await("the failure")
                    .until(() -> broken.revision().getString("state").equals("failed")
                            && broken.pods().isEmpty());
            assertThat(broken.events()).anyMatch(event -> event.startsWith("Failed"));

            App good = revision("shop", "v3")
                    .with("target", "2")
                    .with("max-scale", "2")
                    // The test app dies at once on SIGTERM, and this one is deleted under load by its owner, not
                    // drained.
                    .editContainer(container -> container.setLifecycle(new LifecycleBuilder()
                            .withNewPreStop()
                            .withNewSleep(10L)
                            .endPreStop()
                            .build()))
                    .create();
            Cluster.await("the switch").until(() -> good.revision().getInteger("weight") == 100);
            assertThat(good.revision().getInteger("ready")).isEqualTo(2);
            Cluster.await("the old pods to go").until(() -> first.pods().isEmpty());
            assertThat(broken.pods()).isEmpty();

            Cluster.kubectl("scale", "deployment", first.name(), "--namespace", first.namespace(), "--replicas=1")
                    .orFail();
            first.awaitReplicas(0);
            Cluster.await("the Event")
                    .until(() -> first.events().stream()
                                    .filter(event -> event.contains("going to sleep: no traffic: replaced by shop-v3"))
                                    .count()
                            == 2);

            Cluster.API.resource(good.deployment()).delete();
            Cluster.await("the fallback")
                    .until(() -> first.revision().getInteger("weight") == 100
                            && first.revision().getInteger("ready") == 1);
        }
        assertThat(load.failures()).isEmpty();
        assertThat(load.pods()).noneMatch(pod -> pod.startsWith("shop-v2")).anyMatch(pod -> pod.startsWith("shop-v3"));
    }

    @Test
    void weightsSplitTheTrafficAndEachRevisionHasItsOwnTimeout() {
        revision("api", "v1")
                .with("weight", "90")
                .with("preview-hosts", "v1.api.test")
                .create();
        App canary = revision("api", "v2")
                .with("weight", "10")
                .with("preview-hosts", "v2.api.test")
                .edit(deployment -> deployment.getMetadata().getAnnotations().remove("wakeline.io/hosts"))
                .create();
        List<HttpEndpoint> all = wakeline.interceptors();

        int second = 0;
        for (int batch = 0; batch < 250; batch++) {
            List<CompletableFuture<TimedResponse>> answers = IntStream.range(0, 20)
                    .mapToObj(i -> all.get(i % all.size()).send("POST", "api.test", "/"))
                    .toList();
            second += (int) answers.stream()
                    .filter(answer -> answer.join().field("pod").startsWith("api-v2"))
                    .count();
        }

        System.out.println("Of 5,000 requests, the revision with a tenth of the weight got " + second);
        assertThat(second).isBetween(400, 600);
        // Only now, because a JVM that has just started can take longer than this over its first twenty requests.
        canary.annotate("timeout", "2s");
        Cluster.await("the canary's timeout")
                .until(() -> all.get(0).get("v2.api.test", "/slow/3000").status() == 504);
        CompletableFuture<TimedResponse> patient = all.get(0).send("POST", "v1.api.test", "/slow/3000");
        assertThat(all.get(0).get("v2.api.test", "/slow/3000").outcome()).isEqualTo("timeout");
        assertThat(patient.join().status()).isEqualTo(200);
    }

    @Test
    void killedInMidRolloutWakelineFinishesItTheSameWay() {
        App first = revision("docs", "v1").create();
        assertThat(wakeline.traffic().get("docs.test", "/").status()).isEqualTo(200);
        App second = revision("docs", "v2")
                .with("timeout", "10s")
                .listeningAfter(Duration.ofSeconds(20))
                .create();
        second.awaitReplicas(1);

        List<Pod> killed = wakeline.pods();
        killed.forEach(pod -> NodeFaults.signal("KILL", pod));
        Cluster.await("the restart")
                .until(() -> wakeline.pods().stream()
                                .filter(pod -> pod.getStatus()
                                                .getContainerStatuses()
                                                .get(0)
                                                .getRestartCount()
                                        > 0)
                                .count()
                        == killed.size());

        LoadGenerator load = LoadGenerator.start(2, wakeline.interceptors(), "docs.test", "/");
        try (load) {
            Cluster.await("the old pods to go").until(() -> first.pods().isEmpty());
        }
        assertThat(load.failures()).isEmpty();
        assertThat(second.revision().getMap()).containsEntry("weight", 100).containsEntry("state", "awake");
    }
}
