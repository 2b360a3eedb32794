package io.wakeline.platform.kubernetes.service;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.FakeApiServer;
import io.wakeline.platform.kubernetes.api.FakeCluster;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class InterceptorPodsTest {
    @RegisterExtension
    final FakeCluster cluster = new FakeCluster();

    private final FakeApiServer server = cluster.server;
    private final ClusterContext context = cluster.connect("a");
    private final InterceptorPods pods = new InterceptorPods(context);

    /** Without watches, so that all is learnt from the list that is read every three seconds. */
    private List<String> namesAfter(Duration time) {
        cluster.pass(time);
        return pods.all().stream().map(InterceptorPods.InterceptorPod::name).toList();
    }

    @Test
    void onlyTheInstallationsPodsThatHaveAnAddressAndHaveNotFinishedCount() {
        List.of("a", "b", "pending", "evicted", "foreign").forEach(cluster::interceptor);
        server.apply("Pod/system/pending", "status: {podIP: null}");
        server.apply("Pod/system/evicted", "status: {phase: Failed}");
        server.apply("Pod/system/foreign", "metadata: {labels: {wakeline.io/installation: other}}");

        assertThat(namesAfter(ofSeconds(3))).containsExactly("a", "b");
        assertThat(pods.others(7000)).singleElement().satisfies(peer -> {
            assertThat(peer.name()).isEqualTo("b");
            assertThat(peer.address()).isEqualTo(new InetSocketAddress(InetAddress.getLoopbackAddress(), 7000));
            assertThat(peer.ready()).isTrue();
        });
    }

    @Test
    void aRestartedContainerIsANewIncarnation() {
        cluster.interceptor("b");
        cluster.startWatches(context);
        String before = pods.others(7000).get(0).incarnation();

        server.apply("Pod/system/b", "status: {conditions: [], containerStatuses: [{restartCount: 1}]}");

        cluster.await(() -> !pods.others(7000).get(0).ready());
        assertThat(pods.others(7000).get(0).incarnation()).isNotEqualTo(before);
    }

    @Test
    void aTerminatingPodCountsForItsGracePeriodFromWhenThatWasFirstSeen() {
        cluster.interceptor("b");
        server.apply(
                "Pod/system/b",
                "metadata: {deletionTimestamp: '2001-01-01T00:00:00Z', deletionGracePeriodSeconds: 30}");
        cluster.pass(ofSeconds(3));
        server.apply("Pod/system/b", "status: {conditions: []}");

        assertThat(namesAfter(ofSeconds(29))).containsExactly("b");
        assertThat(pods.others(7000).get(0).terminating()).isTrue();
        assertThat(namesAfter(ofSeconds(1))).isEmpty();
    }
}
