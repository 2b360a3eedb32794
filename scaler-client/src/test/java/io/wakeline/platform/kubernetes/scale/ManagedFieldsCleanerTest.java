package io.wakeline.platform.kubernetes.scale;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.FakeApiServer;
import io.wakeline.platform.kubernetes.api.FakeCluster;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ManagedFieldsCleanerTest {
    private static final String API = "Deployment/shop/api";
    private static final String HELM = "{manager: helm, operation: Apply}";
    private static final String OURS = "{manager: wakeline, operation: Update, subresource: scale}";
    private static final String FENCE = "{manager: wakeline-fence-7, operation: Apply, subresource: scale}";
    private static final String CONTROLLER = "{manager: controller, operation: Update, subresource: status}";

    @RegisterExtension
    final FakeCluster cluster = new FakeCluster();

    private final FakeApiServer server = cluster.server;
    private final ClusterContext context = cluster.connect("a");
    private final ManagedFieldsCleaner cleaner = new ManagedFieldsCleaner(context);

    private void managedBy(String... entries) {
        cluster.workload(API, 1);
        server.apply(API, "metadata: {managedFields: [" + String.join(", ", entries) + "]}");
    }

    private List<String> managers() {
        return server.get(API).getJsonObject("metadata").getJsonArray("managedFields").stream()
                .map(entry -> ((JsonObject) entry).getString("manager"))
                .toList();
    }

    private void cleanAndPass(Duration time) {
        cleaner.cleanAll(Stream.of(cluster.target(API))
                .filter(ScaleTarget::blocksApply)
                .map(ScaleTarget::ref)
                .collect(Collectors.toSet()));
        cluster.pass(time);
    }

    @Test
    void ourEntriesAreRemovedFromAnObjectThatIsAppliedServerSide() {
        managedBy(OURS, HELM, FENCE, CONTROLLER);

        cleanAndPass(Duration.ZERO);

        assertThat(managers()).containsExactly("helm", "controller");
    }

    @Test
    void anObjectThatNobodyAppliesIsLeftAlone() {
        managedBy(OURS, CONTROLLER);

        cleanAndPass(Duration.ZERO);

        assertThat(server.requests("/deployments/api")).isZero();
    }

    @Test
    void entriesThatMoveBetweenTheReadAndThePatchAreFoundAgain() {
        managedBy(HELM, OURS, CONTROLLER);
        FakeCluster.link(context).delay(Duration.ZERO, ofMillis(10));
        cleanAndPass(ofMillis(5));

        managedBy(HELM, CONTROLLER, OURS);
        cluster.pass(ofSeconds(1));

        assertThat(managers()).containsExactly("helm", "controller");
    }

    @Test
    void aFailureIsTriedAgainAfterAMinute() {
        managedBy(HELM, OURS);
        server.refuse("PATCH", 500, "etcd timed out");
        cleanAndPass(ofSeconds(59));
        server.refuseNothing();

        cleanAndPass(ofSeconds(1));
        assertThat(managers()).contains("wakeline");

        cleanAndPass(Duration.ZERO);
        assertThat(managers()).containsExactly("helm");
    }

    @Test
    void aDenialIsNotTriedAgainUntilSomeoneElseHasOwnedTheReplicas() {
        managedBy(HELM, OURS);
        server.refuse("PATCH", 422, "policy 'p' denied request");
        cleanAndPass(ofMinutes(5));
        server.refuseNothing();
        cleanAndPass(ofMinutes(5));
        assertThat(server.writes()).isOne();

        managedBy(HELM);
        cleanAndPass(Duration.ZERO);
        managedBy(HELM, OURS);
        cleanAndPass(Duration.ZERO);

        assertThat(managers()).containsExactly("helm");
    }
}
