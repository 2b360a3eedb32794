package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The test plays KEDA: it calls the service, makes the HPA and sets the replicas. */
class KedaIT {
    @RegisterExtension
    static final Installation wakeline = new Installation().set("keda.enabled", true);

    @Test
    void kedaHearsOfRequestsAtAnyInterceptorAndAloneSetsTheReplicas() {
        AuditLog audit = wakeline.audit();
        App api = wakeline.app("api")
                .with("scaler", "keda")
                .with("target", "4")
                .with("window", "5s")
                .with("sleep-after", "3s")
                .create();
        Cluster.await("the missing ScaledObject to be told")
                .untilAsserted(
                        () -> assertThat(api.events()).anyMatch(event -> event.contains("needs a ScaledObject")));
        Cluster.apply(wakeline.namespace(), """
                apiVersion: autoscaling/v2
                kind: HorizontalPodAutoscaler
                metadata: {name: keda-hpa-api}
                spec:
                  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
                  maxReplicas: 1
                """);
        Cluster.await("no problem")
                .untilAsserted(() -> assertThat(wakeline.problems()).isEmpty());

        Pod leader = wakeline.leader();
        Pod follower = wakeline.pods().stream()
                .filter(pod ->
                        !pod.getMetadata().getName().equals(leader.getMetadata().getName()))
                .findFirst()
                .orElseThrow();
        try (FakeKeda atLeader = keda(Cluster.endpoint(leader, 9092));
                FakeKeda atFollower = keda(Cluster.endpoint(follower, 9092))) {
            FakeKeda.Watch watch = atFollower.watch("api");
            Cluster.await("the first state").until(() -> watch.heard().contains(false));

            CompletableFuture<TimedResponse> held =
                    Cluster.endpoint(leader, 8080).send("POST", api.host(), "/");
            // The heartbeat comes every 30 s, so only the holder's wake notices bring so many.
            Cluster.await("wake notices")
                    .atMost(Duration.ofSeconds(25))
                    .until(() -> watch.heard().stream().filter(active -> active).count() >= 3);
            assertThat(api.replicas()).isZero();
            for (FakeKeda keda : List.of(atLeader, atFollower)) {
                Cluster.await("the held request as load")
                        .ignoreException(StatusRuntimeException.class)
                        .untilAsserted(() -> assertThat(keda.metrics("api", "wakeline-concurrency"))
                                .contains("metricValue: 1 "));
            }
            scale(1);
            assertThat(held.join().status()).isEqualTo(200);

            Cluster.await("inactivity")
                    .until(() -> !watch.heard().get(watch.heard().size() - 1));
            assertThat(api.replicas()).isEqualTo(1);
            int before = watch.heard().size();
            assertThat(Cluster.endpoint(leader, 8080).get(api.host(), "/").status())
                    .isEqualTo(200);
            Cluster.await("a short request to show").until(() -> watch.heard().lastIndexOf(true) >= before);
            scale(0);

            if (Cluster.ROUTED) {
                try (FakeKeda byService = keda(Cluster.service(wakeline.home(), "wakeline-keda", 9092))) {
                    assertThat(byService.call("GetMetricSpec", byService.ref("api")))
                            .contains("targetSize: 4 ");
                }
            }
            wakeline.uninstall();
            assertThat(watch.end().join().getCode()).isEqualTo(Status.Code.OK);
        }
        assertThat(api.replicas()).isZero();
        assertThat(audit.writesTo("deployments/scale"))
                .noneMatch(write -> write.name().equals("api"));
    }

    private static FakeKeda keda(HttpEndpoint endpoint) {
        URI root = endpoint.root();
        return new FakeKeda(root.getHost(), root.getPort(), wakeline.namespace());
    }

    private static void scale(int replicas) {
        Cluster.kubectl("scale", "deployment/api", "--replicas=" + replicas, "--namespace", wakeline.namespace())
                .orFail();
    }
}
