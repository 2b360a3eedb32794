package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The API server is gone for longer than the Lease lasts. With -Dcluster.exclusive=true, which says that nobody else uses
 * the local cluster, it is really killed. Otherwise a proxy in front of it stops listening.
 */
@Tag("alone")
class OutageIT {
    private static final boolean EXCLUSIVE = Boolean.getBoolean("cluster.exclusive");

    @RegisterExtension
    @Order(2)
    static final Installation wakeline = new Installation();

    private static final ApiFaultProxy API_PROXY = new ApiFaultProxy(wakeline);

    @RegisterExtension
    @Order(1)
    static final Extension path = EXCLUSIVE ? new Extension() {} : API_PROXY;

    private static void switchApiServer(String word, Runnable played) {
        if (EXCLUSIVE) {
            Command.run("./local-cluster", word, "apiserver").orFail();
        } else {
            played.run();
        }
    }

    @Test
    void awakeAppsServeThroughoutAndNothingIsScaledInAfterwards() {
        App busy = wakeline.app("busy")
                .with("target", "1")
                .with("max-scale", "3")
                .with("window", "3s")
                .with("sleep-after", "3s")
                .create();
        App asleep = wakeline.app("asleep").create();
        List<Pod> interceptors = wakeline.pods();
        HttpEndpoint traffic = wakeline.traffic();

        LoadGenerator load = busy.load(8, "/slow/300");
        try (load) {
            Cluster.await("three pods to answer").until(() -> load.pods().size() == 3);
            AuditLog audit = wakeline.audit();
            CompletableFuture<TimedResponse> held;

            switchApiServer("stop", API_PROXY::cut);
            try {
                held = traffic.send("POST", asleep.host(), "/");
                Cluster.await("the Lease to run out")
                        .untilAsserted(() -> assertThat(interceptors).allSatisfy(pod -> {
                            JsonObject status = Installation.status(pod);
                            assertThat(status.getJsonArray("problems").encode()).contains("cannot use the Lease");
                            assertThat(status.getJsonArray("revisions").encode())
                                    .contains("the scaler cannot be reached");
                        }));
                long before = load.served();
                Cluster.await("more answers").until(() -> load.served() > before + 20);
                assertThat(held).isNotDone();
            } finally {
                switchApiServer("start", API_PROXY::open);
            }

            assertThat(held.join().status()).isEqualTo(200);
            Cluster.await("recovery").untilAsserted(() -> {
                assertThat(wakeline.problems()).isEmpty();
                assertThat(busy.revision().getInteger("desired")).isEqualTo(3);
            });
            int renewals = audit.writesTo("leases").size();
            Cluster.await("more than a window")
                    .until(() -> audit.writesTo("leases").size() > renewals + 2);
            assertThat(audit.writesTo("deployments/scale"))
                    .isNotEmpty()
                    .allMatch(write -> write.name().equals("asleep"));
            assertThat(load.pods()).hasSize(3);
        }
        assertThat(load.failures()).isEmpty();
        busy.awaitReplicas(0);
        for (Pod pod : interceptors) {
            assertThat(Cluster.kubectl("logs", pod.getMetadata().getName(), "--namespace", wakeline.home())
                            .orFail())
                    .contains("Cannot use the Lease")
                    .doesNotContain("\tat ");
        }
    }
}
