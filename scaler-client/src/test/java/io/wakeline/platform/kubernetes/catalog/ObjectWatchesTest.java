package io.wakeline.platform.kubernetes.catalog;

import static io.wakeline.platform.kubernetes.PlatformFixture.id;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.WorkloadTraits;
import io.wakeline.platform.kubernetes.PlatformFixture;
import io.wakeline.platform.kubernetes.api.FakeApiServer;
import io.wakeline.platform.kubernetes.api.FakeCluster;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What reaches the {@link ObjectCache} by the watches, and by the {@link StalledWatchPoller} when they stall. */
class ObjectWatchesTest {
    private static final String API = "Deployment/shop/api";

    @RegisterExtension
    final FakeCluster cluster = new FakeCluster();

    private final FakeApiServer server = cluster.server;
    private final PlatformFixture leader = new PlatformFixture(cluster, "a");

    private List<String> pods(String key) {
        return leader.workload(key).instances().stream()
                .map(instance -> instance.id().replaceFirst("/.*", ""))
                .toList();
    }

    /** As a follower, which stores nothing, so that no write of its own shows it that the watches are behind. */
    private void startAndStall() {
        leader.certain = false;
        leader.start();
        server.stallWatches();
    }

    @Test
    void podsFollowTheirOwnerAndLeaveWhenTheyFinish() {
        String web = "Deployment/shop/web";
        cluster.workload(API, 1);
        cluster.workload(web, 1);
        cluster.pod("Pod/shop/one", "api");
        leader.start();
        assertThat(pods(API)).containsExactly("one");

        cluster.pod("Pod/shop/one", "web");
        cluster.await(() -> !pods(web).isEmpty());
        assertThat(pods(API)).isEmpty();

        server.apply("Pod/shop/one", "status: {phase: Failed}");
        cluster.await(() -> pods(web).isEmpty());
    }

    @Test
    void anHpaOwnsTheSizeForAsLongAsItExists() {
        String hpa = "HorizontalPodAutoscaler/shop/cpu";
        cluster.workload(API, 1);
        server.apply(hpa, "spec: {scaleTargetRef: {kind: Deployment, name: api}}");
        leader.start();
        assertThat(leader.workload(API).traits().autoscaler()).isEqualTo(WorkloadTraits.Autoscaler.HPA);

        server.delete(hpa);

        cluster.await(() -> leader.workload(API).traits().autoscaler() == WorkloadTraits.Autoscaler.WAKELINE);
    }

    @Test
    void heldRequestsWaitForAStalledWatchOnlyTwoSeconds() {
        cluster.workload(API, 0);
        cluster.workload("Deployment/shop/idle", 0);
        cluster.pod("Pod/shop/old", "api");
        startAndStall();
        server.apply(API, "spec: {replicas: 1}");
        server.apply("Deployment/shop/idle", "spec: {replicas: 1}");
        server.delete("Pod/shop/old");
        cluster.pod("Pod/shop/new", "api");
        leader.holding.add(id(API));

        cluster.pass(ofSeconds(2));
        assertThat(pods(API)).containsExactly("old");
        cluster.pass(ofMillis(500));

        assertThat(pods(API)).containsExactly("new");
        assertThat(leader.workload(API).replicas()).isOne();
        assertThat(leader.workload("Deployment/shop/idle").replicas())
                .as("nothing waits for it")
                .isZero();
    }

    @Test
    void aStartForWhichNothingWaitsHereIsReadEveryTenSeconds() {
        cluster.workload(API, 1);
        startAndStall();
        cluster.pod("Pod/shop/new", "api");

        cluster.pass(ofSeconds(9));
        assertThat(pods(API)).isEmpty();

        cluster.pass(ofSeconds(1));
        assertThat(pods(API)).containsExactly("new");
    }

    @Test
    void aConflictShowsThatTheViewIsStaleAndHasItReadAgain() {
        cluster.workload(API, 0);
        startAndStall();
        server.apply(API, "spec: {replicas: 4}");

        cluster.join(leader.platform.resize(id(API), leader.workload(API).version(), 1, Set.of()));
        cluster.pass(ofMillis(2500));

        assertThat(leader.workload(API).replicas()).isEqualTo(4);
    }

    @Test
    void aMissingSecretIsLearntFromThePodsEvents() {
        cluster.workload(API, 1);
        cluster.pod("Pod/shop/one", "api");
        server.apply(
                "Event/shop/mount",
                "reason: FailedMount, message: 'secret \"tls\" not found', involvedObject: {uid: "
                        + server.field("Pod/shop/one", "/metadata/uid") + "}");
        leader.holding.add(id(API));
        leader.start();

        cluster.pass(ofSeconds(3));

        assertThat(leader.problems()).containsExactly("shop/api: it cannot start yet: secret \"tls\" not found");
    }

    @Test
    void aPodThatLacksItsConfigIsTouchedWhileRequestsWaitSoThatTheKubeletTriesAgain() {
        String touched = "/metadata/annotations/wakeline.io~1probe-now";
        cluster.workload(API, 1);
        cluster.pod("Pod/shop/one", "api");
        server.apply(
                "Pod/shop/one",
                "status: {containerStatuses: [{name: app, state: {waiting: {reason: CreateContainerConfigError}}}]}");
        leader.start();
        cluster.pass(ofSeconds(10));
        assertThat(server.field("Pod/shop/one", touched)).isNull();

        leader.holding.add(id(API));
        cluster.pass(ofSeconds(2));

        assertThat(server.field("Pod/shop/one", touched)).isNotNull();
    }
}
