package io.wakeline.platform.kubernetes.catalog;

import static io.wakeline.platform.kubernetes.EnvironmentFixture.DB;
import static io.wakeline.platform.kubernetes.EnvironmentFixture.WORKER;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.Instance;
import io.wakeline.platform.kubernetes.EnvironmentFixture;
import io.wakeline.platform.kubernetes.api.FakeApiServer;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@link CustomKinds}, and the {@link CustomKindPods} that finds their pods. */
class CustomKindsTest {
    private static final String WIDGETS = "widgets.example.com";
    private static final String CACHE = "Widget/shop/cache";

    @RegisterExtension
    final EnvironmentFixture shop = new EnvironmentFixture();

    private final FakeApiServer server = shop.server;

    @BeforeEach
    void installWidgets() {
        server.install("example.com/v1", "{name: widgets, kind: Widget, namespaced: true}, {name: widgets/scale}");
    }

    private List<String> pods(String key) {
        return shop.workload(key).instances().stream()
                .map(Instance::id)
                .map(id -> id.substring(0, id.indexOf('/')))
                .toList();
    }

    @Test
    void aListedKindSleepsWakesAndIsGivenBackLikeAnyMember() {
        shop.internal(CACHE, 2);
        shop.start(WIDGETS).sleep(CACHE);
        assertThat(shop.cluster.replicas(CACHE)).isZero();
        assertThat(shop.listed(CACHE)).containsExactly("a");

        shop.wake(CACHE);
        assertThat(shop.cluster.replicas(CACHE)).isEqualTo(2);

        shop.podIsReady(CACHE);
        shop.sleep(CACHE);
        shop.removeLabel();
        shop.passUntil(() -> shop.cluster.replicas(CACHE) == 2);
    }

    @Test
    void aKindThatIsNoLongerListedIsWoken() {
        shop.workload(CACHE, 2);
        shop.start(WIDGETS).sleep(CACHE);

        shop.elect("b").passUntil(() -> shop.cluster.replicas(CACHE) == 2);

        assertThat(shop.leader().serves(CACHE)).isFalse();
    }

    @Test
    void anOperatorsObjectIsScaledInPlaceOfTheStatefulSetThatItOwns() {
        server.apply(CACHE, "spec: {replicas: 1}");
        shop.internal(DB, 1);
        server.apply(
                DB,
                "metadata: {ownerReferences: [{controller: true, apiVersion: example.com/v1beta1, kind: Widget, name: cache}]}");

        shop.start(WIDGETS).pass(ofSeconds(1));

        assertThat(shop.leader().serves(DB)).isFalse();
        assertThat(pods(CACHE)).containsExactly("db-0");
        assertThat(shop.leader().routes.values())
                .map(route -> route.app().name())
                .containsExactly("cache");
    }

    @Test
    void podsFollowTheSelectorOfTheScaleButADeploymentKeepsItsOwn() {
        shop.workload(WORKER, 1);
        for (String tier : List.of("a", "b")) {
            server.apply("Pod/shop/" + tier, "metadata: {labels: {tier: " + tier + "}}, spec: {}");
        }
        server.apply("Pod/shop/worker-0", "metadata: {labels: {tier: b}}");
        server.apply(CACHE, "spec: {replicas: 1}, status: {selector: tier=a}");
        shop.start(WIDGETS);
        assertThat(pods(CACHE)).containsExactly("a");

        server.apply(CACHE, "status: {selector: tier=b}");
        shop.leader().awaitLatest(CACHE);
        assertThat(pods(CACHE)).containsExactly("b");
        assertThat(pods(WORKER)).containsExactly("worker-0");

        server.delete(CACHE);
        shop.cluster.await(() -> !shop.leader().serves(CACHE));
    }

    @Test
    void whatCannotBeReadIsReportedAndAScaleIsTriedAgain() {
        server.apply(CACHE, "spec: {replicas: 1}, status: {selector: app=cache}");
        server.apply("Widget/shop/vague", "spec: {replicas: 1}");
        server.refuse("/cache/scale", 403, "forbidden");

        shop.start(WIDGETS, "gadgets.example.com").pass(ofSeconds(1));
        assertThat(shop.leader().problems())
                .satisfiesExactly(
                        one -> assertThat(one)
                                .isEqualTo(
                                        "shop/cache: its /scale cannot be read: the API server answered 403: forbidden"),
                        one -> assertThat(one).contains("shop/vague", "its /scale has no selector"),
                        one -> assertThat(one)
                                .isEqualTo(
                                        "system/wakeline: --kinds: the cluster has no namespaced kind gadgets.example.com"));

        server.refuseNothing();
        shop.passUntil(
                () -> shop.leader().serves(CACHE) && shop.leader().problems().size() == 2);
    }

    @Test
    void aDeploymentKeepsAPodThatWasSeenBeforeIt() {
        server.apply(CACHE, "spec: {replicas: 1}, status: {selector: app}");
        shop.cluster.pod("Pod/shop/worker-0", "worker");
        shop.start(WIDGETS);

        shop.workload(WORKER, 0);
        server.apply(WORKER, "spec: {replicas: 1}");
        shop.pass(ofSeconds(1));

        assertThat(shop.workload(WORKER).instances()).hasSize(1);
    }
}
