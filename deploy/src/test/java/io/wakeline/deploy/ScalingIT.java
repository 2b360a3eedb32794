package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class ScalingIT {
    @RegisterExtension
    static final Installation wakeline = new Installation();

    @Test
    void goesFromZeroToOneToManyAndBackWithNoFailedRequest() {
        App shop = wakeline.app("shop")
                .withProbe()
                .with("target", "4")
                .with("max-scale", "3")
                .with("window", "2s")
                .with("sleep-after", "2s")
                .create();

        LoadGenerator trickle = shop.load(1, "/slow/200");
        try (trickle) {
            Cluster.await("a first answer").until(() -> trickle.served() > 0);
            assertThat(shop.replicas()).isEqualTo(1);

            LoadGenerator rush = shop.load(12, "/slow/200");
            try (rush) {
                Cluster.await("three pods to answer").until(() -> rush.pods().size() >= 3);
                assertThat(shop.replicas()).isEqualTo(3);
            }
            assertThat(rush.failures()).isEmpty();

            Cluster.await("two pods to go").until(() -> shop.pods().size() == 1);
            long before = trickle.served();
            Cluster.await("the last pod to serve on").until(() -> trickle.served() > before + 5);
        }
        assertThat(trickle.failures()).isEmpty();

        shop.awaitReplicas(0);
        Cluster.await("sleep")
                .untilAsserted(
                        () -> assertThat(shop.revision().getString("state")).isEqualTo("asleep"));
    }

    @Test
    void aChangedTimeoutAppliesWithoutARestart() {
        App api = wakeline.app("api").create();
        String pod = api.get("/slow/1500").field("pod");

        api.annotate("timeout", "500ms");
        TimedResponse cut =
                Cluster.await("the short timeout").until(() -> api.get("/slow/1500"), answer -> answer.status() != 200);
        assertThat(cut.status()).isEqualTo(504);
        assertThat(cut.outcome()).isEqualTo("timeout");

        api.annotate("timeout", "30s");
        TimedResponse served =
                Cluster.await("the long timeout").until(() -> api.get("/slow/1500"), answer -> answer.status() == 200);
        assertThat(served.field("pod")).isEqualTo(pod);
    }

    @Test
    void aRequestToTheChartsServiceWakesAnAppWithOneWrite() {
        App docs = wakeline.app("docs").listeningAfter(Duration.ofSeconds(1)).create();
        AuditLog audit = wakeline.audit();

        TimedResponse answer = wakeline.service().get(docs.host(), "/");

        assertThat(answer.field("host")).isEqualTo(docs.host());
        assertThat(answer.field("port")).isEqualTo("8080");
        assertThat(answer.portOpened()).isBetween(answer.sent().plusSeconds(1), answer.answered());
        assertThat(audit.writesTo("deployments/scale"))
                .filteredOn(write -> write.name().equals("docs") && write.code() == 200)
                .singleElement()
                .satisfies(write -> {
                    assertThat(write.pod()).startsWith("wakeline-");
                    assertThat(write.body()).contains("/spec/replicas");
                });
    }
}
