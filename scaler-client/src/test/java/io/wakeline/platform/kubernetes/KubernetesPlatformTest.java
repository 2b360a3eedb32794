package io.wakeline.platform.kubernetes;

import static io.wakeline.platform.kubernetes.PlatformFixture.id;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.app.Instance;
import io.wakeline.app.Workload;
import io.wakeline.platform.Platform.Write;
import io.wakeline.platform.RevisionNotice;
import io.wakeline.platform.WriteRefusedException;
import io.wakeline.platform.kubernetes.api.FakeApiServer;
import io.wakeline.platform.kubernetes.api.FakeCluster;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KubernetesPlatformTest {
    private static final String API = "Deployment/shop/api";
    private static final String COST = "/metadata/annotations/controller.kubernetes.io~1pod-deletion-cost";

    @RegisterExtension
    final FakeCluster cluster = new FakeCluster();

    private final FakeApiServer server = cluster.server;
    private final PlatformFixture leader = new PlatformFixture(cluster, "a");
    private final KubernetesPlatform platform = leader.platform;

    private CompletionStage<Write> resize(String key, int replicas, String... pods) {
        Workload seen = leader.awaitLatest(key);
        Set<String> victims = seen.instances().stream()
                .map(Instance::id)
                .filter(instance -> Stream.of(pods).anyMatch(pod -> instance.startsWith(pod + "/")))
                .collect(Collectors.toSet());
        return platform.resize(seen.id(), seen.version(), replicas, victims);
    }

    private void removeLabel() {
        cluster.pass(ofSeconds(1));
        server.apply(API, "metadata: {labels: null}");
        cluster.await(() -> !leader.serves(API));
        cluster.pass(ofSeconds(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {API, "StatefulSet/shop/db"})
    void aWorkloadIsWokenOnceResizedAndForgotten(String key) {
        cluster.workload(key, 0);
        leader.start();

        assertThat(cluster.join(platform.wake(id(key)))).isEqualTo(Write.DONE);
        assertThat(cluster.join(platform.wake(id(key)))).isEqualTo(Write.CONFLICT);
        assertThat(leader.awaitLatest(key).replicas()).isOne();
        assertThat(cluster.join(resize(key, 3))).isEqualTo(Write.DONE);
        assertThat(leader.awaitLatest(key).replicas()).isEqualTo(3);

        server.delete(key);
        cluster.await(() -> !leader.serves(key));
        assertThat(cluster.join(platform.wake(id(key)))).isEqualTo(Write.CONFLICT);
    }

    @Test
    void aResizeThatWasDecidedOnAnOlderVersionConflicts() {
        cluster.workload(API, 1);
        long old = leader.start().workload(API).version();
        server.apply(API, "spec: {replicas: 5}");
        leader.awaitLatest(API);

        assertThat(cluster.join(platform.resize(id(API), old, 0, Set.of()))).isEqualTo(Write.CONFLICT);

        assertThat(cluster.replicas(API)).isEqualTo(5);
    }

    @Test
    void aVictimGetsTheLowestDeletionCostBeforeTheSizeFalls() {
        cluster.workload(API, 2);
        cluster.pod("Pod/shop/stays", "api");
        cluster.pod("Pod/shop/goes", "api");
        server.apply("Pod/shop/stays", "metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: '-7'}}");
        leader.start();

        CompletionStage<Write> write = resize(API, 1, "goes");
        cluster.pass(ofMillis(99));
        assertThat(server.field("Pod/shop/goes", COST)).isEqualTo("-8");
        assertThat(server.field("Pod/shop/stays", COST)).isEqualTo("-7");
        assertThat(cluster.replicas(API)).isEqualTo(2);

        assertThat(cluster.join(write)).isEqualTo(Write.DONE);
        assertThat(cluster.replicas(API)).isOne();
    }

    @Test
    void theSizeStaysIfAVictimCannotBeMarked() {
        cluster.workload(API, 2);
        cluster.pod("Pod/shop/goes", "api");
        leader.start();
        server.refuse("PATCH .*/pods/", 403, "forbidden");

        assertThatThrownBy(() -> cluster.join(resize(API, 1, "goes"))).hasCauseInstanceOf(WriteRefusedException.class);

        assertThat(cluster.replicas(API)).isEqualTo(2);
    }

    @Test
    void aRefusedWakeIsReportedOnceAndUntilTheAppIsAwake() {
        cluster.workload(API, 0);
        leader.start();
        server.refuse("/scale", 500, "etcd timed out");
        platform.wake(id(API));
        cluster.pass(ofMillis(500));
        assertThat(leader.problems()).as("after a failure that is no refusal").isEmpty();

        server.refuse("/scale", 422, "policy denied request");
        platform.wake(id(API));
        platform.wake(id(API));
        cluster.pass(ofMillis(500));
        String why = "api: it cannot be woken: the API server answered 422: policy denied request";
        assertThat(leader.problems()).containsExactly("shop/" + why);
        assertThat(cluster.events()).containsExactly("Warning CannotStart " + why);

        server.apply(API, "spec: {replicas: 1}");
        leader.awaitLatest(API);
        cluster.pass(ofMillis(500));
        assertThat(leader.problems()).isEmpty();
    }

    @Test
    void aNoticeBecomesAnEvent() {
        cluster.workload(API, 0);
        leader.start();

        platform.publish(id(API), new RevisionNotice(RevisionNotice.Kind.WAKING, "a request came"));
        cluster.pass(Duration.ZERO);

        assertThat(cluster.events()).containsExactly("Normal Waking api: a request came");
    }

    @Test
    void onlyACertainLeaderWritesAndASettledOneWritesNoMore() {
        cluster.workload(API, 1);
        server.apply(API, "metadata: {annotations: {wakeline.io/timeout: soon}}");
        leader.certain = false;
        leader.start();
        cluster.pass(ofSeconds(2));
        assertThat(leader.problems()).singleElement().asString().startsWith("shop/api: wakeline.io/timeout");
        assertThat(server.writes()).isZero();

        leader.certain = true;
        cluster.pass(ofSeconds(2));
        assertThat(cluster.events()).singleElement().asString().startsWith("Warning Problem api: wakeline.io/timeout");
        assertThat(server.keys("ConfigMap/")).containsExactly("ConfigMap/system/wakeline-register");

        long settled = server.writes();
        cluster.pass(ofSeconds(10));
        assertThat(server.writes()).isEqualTo(settled);
    }

    @Test
    void removingTheLabelWakesWhatWakelinePutToSleepToItsFirstSize() {
        cluster.workload(API, 3);
        leader.start();
        cluster.join(resize(API, 2));
        leader.awaitLatest(API);
        cluster.pass(ofSeconds(1));
        cluster.join(resize(API, 0));
        leader.awaitLatest(API);

        removeLabel();

        assertThat(cluster.replicas(API)).isEqualTo(3);
        assertThat(server.field("ConfigMap/system/wakeline-register", "/data/state.json"))
                .asString()
                .doesNotContain("shop/api");
    }

    @Test
    void removingTheLabelLeavesAZeroThatSomeoneElseSet() {
        cluster.workload(API, 3);
        leader.start();
        cluster.join(resize(API, 2));
        leader.awaitLatest(API);
        cluster.pass(ofSeconds(1));
        server.apply(API, "spec: {replicas: 0}, metadata: {managedFields: null}");
        leader.awaitLatest(API);

        removeLabel();

        assertThat(cluster.replicas(API)).isZero();
    }
}
