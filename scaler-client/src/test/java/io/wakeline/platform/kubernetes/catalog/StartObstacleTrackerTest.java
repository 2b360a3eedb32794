package io.wakeline.platform.kubernetes.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.kubernetes.api.FakeCluster;
import io.wakeline.platform.kubernetes.events.ProblemCollector;
import io.wakeline.platform.kubernetes.view.PodView;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.YamlObjects;
import io.wakeline.state.MemoryStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A workload with an obstacle has its held requests refused. */
class StartObstacleTrackerTest {
    private final CatalogFixture leader = new CatalogFixture(new MemoryStore(), List.of());

    @ParameterizedTest
    @CsvSource({
        "CreateContainerConfigError, 10m, 60",
        "ErrImagePull, 10m, 60",
        "ImagePullBackOff, 20s, 10",
        "InvalidImageName, 10m, 0",
        "ErrImageNeverPull, 10m, 0"
    })
    void whatOftenPassesIsWaitedOut(String reason, String deadline, int seconds) {
        ScaleTarget api = api(1, deadline);
        leader.apply(api);
        waiting(reason);

        if (seconds > 0) {
            leader.pass(Duration.ofSeconds(seconds - 1));
            assertThat(leader.workload(api).obstacle()).isEmpty();
            assertThat(reported()).as("in status meanwhile").contains("cannot start yet", reason);
        }
        leader.pass(Duration.ofSeconds(1));

        assertThat(leader.workload(api).obstacle().orElseThrow()).contains(reason);
    }

    @Test
    void theWaitGoesOnBetweenTriesAndBeginsAgainAtTheNextWake() {
        ScaleTarget api = api(1, "10m");
        leader.apply(api);
        for (String reason : List.of("ErrImagePull", "ContainerCreating", "ImagePullBackOff")) {
            waiting(reason);
            leader.pass(Duration.ofSeconds(20));
        }
        assertThat(leader.workload(api).obstacle()).isPresent();

        leader.apply(api(0, "10m")).runTasks();
        leader.apply(api).pass(Duration.ofSeconds(59));

        assertThat(leader.workload(api).obstacle()).isEmpty();
    }

    @Test
    void aUsedUpQuotaIsWaitedOutToo() {
        ScaleTarget api = YamlObjects.deployment(
                "namespace: shop, name: api, " + FakeCluster.ENROLLED + ", "
                        + YamlObjects.annotations("hosts=a.test; port=80"),
                "template: {spec: {containers: [{name: app}]}}",
                "conditions: [{type: ReplicaFailure, status: 'True', message: exceeded quota}]");

        leader.apply(api).pass(Duration.ofSeconds(59));
        assertThat(leader.workload(api).obstacle()).isEmpty();

        leader.pass(Duration.ofSeconds(1));
        assertThat(leader.workload(api).obstacle()).contains("exceeded quota");
    }

    private static ScaleTarget api(int replicas, String deadline) {
        return CatalogFixture.deployment(
                "shop/api-v2", 1, replicas, Map.of("hosts", "a.test", "progress-deadline", deadline));
    }

    private void waiting(String reason) {
        PodView pod = YamlObjects.pod(
                "containers: [{name: app}]",
                "containerStatuses: [{name: app, state: {waiting: {reason: " + reason + "}}}]");
        leader.catalog.cache().putPod(pod.ref().toString(), Optional.of(pod));
    }

    private String reported() {
        ProblemCollector report = new ProblemCollector(List.of(), List.of());
        leader.catalog.entries().forEach(report::add);
        return report.problems().toString();
    }
}
