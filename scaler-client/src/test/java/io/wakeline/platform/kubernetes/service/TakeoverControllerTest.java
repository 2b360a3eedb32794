package io.wakeline.platform.kubernetes.service;

import static io.wakeline.platform.kubernetes.EnvironmentFixture.DB;
import static io.wakeline.platform.kubernetes.EnvironmentFixture.WEB;
import static io.wakeline.platform.kubernetes.EnvironmentFixture.WORKER;
import static io.wakeline.platform.kubernetes.EnvironmentFixture.service;
import static io.wakeline.platform.kubernetes.EnvironmentFixture.slice;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.EnvironmentFixture;
import io.wakeline.platform.kubernetes.PlatformFixture;
import io.wakeline.platform.kubernetes.api.FakeApiServer;
import io.wakeline.platform.kubernetes.api.FakeCluster;
import io.wakeline.problem.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The {@link TakeoverController}, with the {@link PodReachability} and the selector writes behind it. */
class TakeoverControllerTest {
    private static final Duration SETTLING = TakeoverController.SETTLING;

    /** A pass comes twice a second, and the test looks four times. */
    private static final Duration ABOUT_SETTLING = SETTLING.minus(ofMillis(750));

    @RegisterExtension
    final EnvironmentFixture shop = new EnvironmentFixture();

    private final FakeApiServer server = shop.server;

    private void takeOverWeb() {
        shop.entry(WEB, 2);
        shop.start().passUntil(() -> shop.hasKey(WEB));
        shop.pass(ofSeconds(1));
    }

    private List<String> problems() {
        return shop.leader().portRoutes.problems().stream()
                .map(Problem::message)
                .toList();
    }

    @Test
    void anEntryListsTheInterceptorsBeforeItsSelectorLosesThePods() {
        shop.entry(WEB, 2);
        shop.start().passUntil(() -> !shop.listed(WEB).isEmpty());
        assertThat(shop.hasKey(WEB)).isFalse();
        assertThat(shop.workload(WEB).traits().unseen()).contains("the Service web is not taken over yet");

        assertThat(shop.passUntil(() -> shop.hasKey(WEB))).isBetween(ABOUT_SETTLING, SETTLING.plusSeconds(1));

        assertThat(server.field(service(WEB), "/spec/selector"))
                .isEqualTo(JsonObject.of("app", "web", "wakeline.io/intercepted-by", "wakeline"));
        assertThat(server.field(service(WEB), "/metadata/managedFields"))
                .asString()
                .contains("helm")
                .doesNotContain("wakeline");
        assertThat(shop.maySleep(WEB)).isTrue();
    }

    @Test
    void theKeyWaitsUntilEveryReadyInterceptorListens() {
        shop.entry(WEB, 2);
        shop.start().passUntil(() -> !shop.listed(WEB).isEmpty());
        PlatformFixture leader = shop.leader();
        var open = leader.openPorts;
        leader.openPorts = CompletableFuture.completedStage(Set.of());
        shop.cluster.interceptor("b");
        shop.cluster.await(() -> leader.interceptors.all().size() == 2);

        shop.pass(ofSeconds(4));
        assertThat(shop.hasKey(WEB)).isFalse();

        leader.openPorts = open;
        shop.passUntil(() -> shop.hasKey(WEB));
        assertThat(shop.listed(WEB)).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void aKeyThatADeployRemovedIsPutBackAndTrafficCountsAsUnseenMeanwhile() {
        takeOverWeb();
        long slice = server.version(slice(WEB));

        server.apply(service(WEB), "spec: {selector: {wakeline.io/intercepted-by: null}}");
        shop.pass(ofMillis(750));
        assertThat(shop.hasKey(WEB)).as("while the deploy may write again").isFalse();
        assertThat(shop.workload(WEB).traits().unseen()).isPresent();

        shop.pass(ofMillis(750));
        assertThat(shop.hasKey(WEB)).isTrue();
        assertThat(shop.workload(WEB).traits().unseen()).isEmpty();
        assertThat(server.version(slice(WEB))).isEqualTo(slice);
    }

    @Test
    void anInternalServiceListsTheInterceptorsOnlyAroundTheTimeWithoutPods() {
        shop.internal(DB, 1);
        shop.start().pass(ofSeconds(3));
        assertThat(shop.hasSlice(DB)).isTrue();
        assertThat(shop.listed(DB)).isEmpty();
        assertThat(shop.member(DB).uncoveredService()).contains("db");

        shop.sleep(DB);
        shop.pass(ofSeconds(6));
        assertThat(shop.listed(DB)).as("asleep").containsExactly("a");

        shop.wake(DB);
        shop.pass(ofSeconds(3));
        assertThat(shop.listed(DB)).as("waking").containsExactly("a");

        shop.podIsReady(DB);
        assertThat(shop.passUntil(() -> shop.listed(DB).isEmpty())).isBetween(ABOUT_SETTLING, SETTLING.plusSeconds(1));
        assertThat(server.requests("PATCH .*/services/")).isZero();
    }

    @Test
    void aSleepThatIsCalledOffTakesTheInterceptorsOutAgain() {
        shop.internal(DB, 1);
        shop.start().passUntil(() -> {
            shop.leader().platform.prepareToSleep("shop");
            return shop.maySleep(DB);
        });
        assertThat(shop.listed(DB)).containsExactly("a");

        shop.passUntil(() -> shop.listed(DB).isEmpty());

        assertThat(shop.maySleep(DB)).isFalse();
    }

    @Test
    void givingBackRemovesTheKeyThenTheEndpointsThenTheSlice() {
        takeOverWeb();

        shop.removeLabel();
        shop.pass(ofMillis(500));
        assertThat(server.field(service(WEB), "/spec/selector")).isEqualTo(JsonObject.of("app", "web"));
        assertThat(shop.listed(WEB)).containsExactly("a");

        assertThat(shop.passUntil(() -> shop.listed(WEB).isEmpty())).isGreaterThanOrEqualTo(ABOUT_SETTLING);
        assertThat(shop.hasSlice(WEB)).isTrue();
        assertThat(shop.leader().routes)
                .as("for a proxy that has not seen the change")
                .hasSize(1);
        assertThat(shop.leader().serves(WEB)).isTrue();

        assertThat(shop.passUntil(() -> !shop.hasSlice(WEB))).isGreaterThanOrEqualTo(ABOUT_SETTLING);
        shop.passUntil(() -> shop.leader().routes.isEmpty());
        assertThat(shop.leader().serves(WEB))
                .as("for a request on a connection that was kept alive")
                .isTrue();
        shop.passUntil(() -> !shop.leader().serves(WEB) && shop.leader().routes.isEmpty());
        assertThat(server.field(service(WEB), "/metadata/managedFields"))
                .asString()
                .doesNotContain("wakeline");
    }

    @Test
    void aServiceThatIsGivenBackAsleepKeepsTheInterceptorsUntilItHasPodsOrForTwoMinutes() {
        shop.chart().start().sleep(WEB, DB, WORKER);

        shop.removeLabel();
        shop.pass(ofSeconds(5));
        assertThat(shop.hasKey(WEB)).isFalse();
        assertThat(shop.listed(WEB)).containsExactly("a");

        shop.podIsReady(WEB);
        shop.passUntil(() -> !shop.hasSlice(WEB));
        assertThat(shop.listed(DB)).containsExactly("a");

        shop.cluster.pass(Duration.ofMinutes(2));
        assertThat(shop.hasSlice(DB)).isFalse();
    }

    @Test
    void anEntryThatLosesItsIngressBecomesInternal() {
        takeOverWeb();

        server.delete("Ingress/shop/web");
        shop.passUntil(() -> !shop.hasKey(WEB));
        assertThat(shop.listed(WEB)).containsExactly("a");

        shop.pass(ofSeconds(5));
        assertThat(shop.hasSlice(WEB)).isTrue();
        assertThat(shop.listed(WEB)).isEmpty();
    }

    @Test
    void anHttpRouteMakesAnEntryEvenIfItsKindIsInstalledLater() {
        shop.internal(WEB, 2);
        shop.start();

        server.install("gateway.networking.k8s.io/v1", "{name: httproutes, kind: HTTPRoute, namespaced: true}");
        server.apply("HTTPRoute/shop/web", "spec: {rules: [{backendRefs: [{name: web}]}]}");

        shop.passUntil(() -> shop.hasKey(WEB));
    }

    @Test
    void aLabelledServiceOfASingleAppIsTakenOverWithoutAnEnvironment() {
        server.delete("Namespace/shop");
        shop.internal(WEB, 2);
        List.of(WEB, service(WEB)).forEach(key -> server.apply(key, "metadata: {" + FakeCluster.ENROLLED + "}"));

        shop.start().passUntil(() -> shop.hasKey(WEB));

        assertThat(shop.workload(WEB).isMember()).isFalse();
        assertThat(shop.leader().problems()).isEmpty();
    }

    @Test
    void aSettledEnvironmentCausesNoWritesAwakeOrAsleep() {
        shop.chart().start().passUntil(() -> shop.hasKey(WEB));
        long awake = server.writes();
        shop.pass(ofSeconds(10));
        assertThat(server.writes()).isEqualTo(awake);

        shop.sleep(WEB, DB, WORKER);
        long asleep = server.writes();
        shop.pass(ofSeconds(10));
        assertThat(server.writes()).isEqualTo(asleep);
    }

    @Test
    void aNewLeaderOfASleepingEnvironmentOnlyAddsItself() {
        shop.chart().start().sleep(WEB, DB, WORKER);
        PlatformFixture old = shop.leader();
        long others = server.requests("^(?!GET|PUT .*/endpointslices/)");

        shop.elect("b").pass(ofSeconds(6));

        assertThat(shop.listed(WEB)).containsExactlyInAnyOrder("a", "b");
        assertThat(shop.listed(DB)).containsExactlyInAnyOrder("a", "b");
        assertThat(shop.leader().routes).hasSize(2).isEqualTo(old.routes);
        assertThat(server.requests("^(?!GET|PUT .*/endpointslices/)")).isEqualTo(others);
    }

    @Test
    void aNewLeaderFinishesATakeoverAfterAWaitOfItsOwn() {
        shop.entry(WEB, 2);
        shop.start().passUntil(() -> !shop.listed(WEB).isEmpty());
        shop.pass(ofSeconds(1));

        shop.elect("b");

        assertThat(shop.passUntil(() -> shop.hasKey(WEB))).isGreaterThanOrEqualTo(ABOUT_SETTLING);
    }

    @Test
    void aNewLeaderGivesBackWhatLostItsLabelWhileNobodyLed() {
        takeOverWeb();
        shop.leader().certain = false;
        shop.removeLabel();
        shop.pass(ofSeconds(1));
        assertThat(shop.hasKey(WEB)).isTrue();

        shop.elect("b").passUntil(() -> !shop.hasKey(WEB));
        assertThat(shop.listed(WEB)).isNotEmpty();

        shop.passUntil(() -> !shop.hasSlice(WEB));
    }

    @Test
    void aDeniedKeyIsReportedAndTriedAgainEveryFiveSeconds() {
        server.refuse("PATCH .*/services/", 422, "policy denied request");
        shop.entry(WEB, 2);
        shop.start().passUntil(() -> !problems().isEmpty());
        shop.pass(ofSeconds(4));
        assertThat(problems())
                .containsExactly(
                        "the Service cannot be taken over: the API server answered 422: policy denied request");
        assertThat(server.requests("PATCH .*/services/")).isOne();
        assertThat(shop.maySleep(WEB)).isFalse();

        server.refuseNothing();
        shop.passUntil(() -> shop.hasKey(WEB) && problems().isEmpty());
    }

    @Test
    void anEntryWhosePodsCannotBeReachedIsReportedAndLeftAsItIsUntilTheyCan() {
        shop.podsRefuseConnections(true);
        shop.entry(WEB, 2);
        shop.start().passUntil(() -> !problems().isEmpty());
        assertThat(problems()).singleElement().asString().contains("cannot connect", "NetworkPolicy");
        assertThat(shop.listed(WEB)).isEmpty();
        assertThat(shop.hasKey(WEB)).isFalse();
        assertThat(shop.maySleep(WEB)).isFalse();

        shop.podsRefuseConnections(false);
        shop.podIsReady(WEB);
        shop.passUntil(() -> shop.hasKey(WEB));
        assertThat(problems()).isEmpty();
    }

    @Test
    void anInternalServiceWithAnUnusedPortKeepsNobodyAwake() {
        shop.podsRefuseConnections(true);
        shop.internal(DB, 1);

        shop.start().sleep(DB);

        assertThat(problems()).isEmpty();
    }

    @Test
    void anEntryThatWasTakenOverBeforeItHadPodsIsGivenBackIfTheyCannotBeReached() {
        shop.podsRefuseConnections(true);
        shop.entry(WEB, 0);
        server.apply(WEB, "spec: {replicas: 1}");
        shop.start().passUntil(() -> shop.hasKey(WEB));

        shop.podIsReady(WEB);

        shop.passUntil(() -> !shop.hasKey(WEB) && shop.listed(WEB).isEmpty());
        assertThat(problems()).singleElement().asString().contains("NetworkPolicy");
    }

    @Test
    void internalServicesAreLeftAloneWhileAnotherForbidsTheSleep() {
        shop.internal(DB, 1);
        shop.podsRefuseConnections(true);
        shop.entry(WEB, 2);
        shop.start().passUntil(() -> !problems().isEmpty());

        for (int second = 0; second < 5; second++) {
            shop.leader().platform.prepareToSleep("shop");
            shop.pass(ofSeconds(1));
            assertThat(shop.listed(DB)).isEmpty();
        }
    }

    @Test
    void anEntryWhoseWorkloadsTheirOwnerKeepsAtZeroIsLeftAsItIs() {
        shop.internal(DB, 1);
        shop.entry(WEB, 0);
        shop.start().pass(ofSeconds(5));

        assertThat(shop.hasKey(WEB)).isFalse();
        assertThat(shop.listed(WEB)).isEmpty();
    }

    @Test
    void aRouteOfAnotherNamespaceGainsNoServiceByAnOutdatedStatus() {
        String route = "HTTPRoute/edge/web";
        String resolved =
                "status: {parents: [{conditions: [{type: ResolvedRefs, status: 'True', observedGeneration: %d}]}]}";
        server.install("gateway.networking.k8s.io/v1", "{name: httproutes, kind: HTTPRoute, namespaced: true}");
        shop.internal(WEB, 2);
        shop.internal(DB, 1);
        server.apply(
                route,
                "metadata: {generation: 1}, spec: {rules: [{backendRefs: [{name: web, namespace: shop}]}]}, "
                        + resolved.formatted(1));
        shop.start().passUntil(() -> shop.hasKey(WEB));

        server.apply(
                route,
                "metadata: {generation: 2}, spec: {rules: [{backendRefs: [{name: web, namespace: shop}, {name: db, namespace: shop}]}]}");
        shop.pass(ofSeconds(5));
        assertThat(shop.hasKey(WEB)).isTrue();
        assertThat(shop.hasKey(DB)).isFalse();

        server.apply(route, resolved.formatted(2));
        shop.passUntil(() -> shop.hasKey(DB));
    }

    @Test
    void aDeletedInterceptorListensOnUntilNoServiceLeadsToIt() {
        takeOverWeb();
        PlatformFixture stopping = shop.leader();
        stopping.certain = false;
        server.apply(
                "Pod/system/a",
                "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z', deletionGracePeriodSeconds: 300}");
        shop.cluster.await(() -> stopping.interceptors.all().get(0).graceEnds().isPresent());

        CompletableFuture<Void> handedOver =
                stopping.portRoutes.handedOver(ofSeconds(5)).toCompletableFuture();
        shop.pass(ofSeconds(10));
        assertThat(handedOver).isNotDone();

        shop.elect("b").passUntil(() -> shop.listed(WEB).equals(List.of("b")));
        assertThat(shop.passUntil(handedOver::isDone)).isBetween(SETTLING.dividedBy(2), ofSeconds(20));
    }
}
