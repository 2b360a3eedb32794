package io.wakeline.platform.kubernetes.scale;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.api.FakeApiServer;
import io.wakeline.platform.kubernetes.api.FakeCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The {@link Uninstaller}, and the {@link ReplicaRestorer} that it wakes objects with. */
class UninstallerTest {
    private static final String API = "Deployment/shop/api";
    private static final String SERVICE = "Service/shop/api";
    private static final String KEY = "/spec/selector/wakeline.io~1intercepted-by";
    private static final String LEASE = "Lease/system/wakeline";
    private static final String CLAIMS = "ConfigMap/system/wakeline-register";
    private static final String OURS = "metadata: {" + FakeCluster.OURS + "}";

    @RegisterExtension
    final FakeCluster cluster = new FakeCluster();

    private final FakeApiServer server = cluster.server;

    /** It blocks, so it gets a thread of its own. */
    private CompletableFuture<Void> uninstall(Duration timeout, String... namespaces) {
        Uninstaller uninstaller = new Uninstaller(cluster.connect("hook", namespaces));
        return CompletableFuture.runAsync(
                () -> {
                    try {
                        uninstaller.run(timeout);
                    } catch (IOException e) {
                        throw new CompletionException(e);
                    }
                },
                task -> new Thread(task).start());
    }

    private void finish(CompletableFuture<Void> run) {
        cluster.await(run::isDone);
        run.join();
    }

    /** A sleeping Deployment, and its stored record, in which {@code UID} stands for its uid. */
    private void asleep(String record) {
        cluster.workload(API, 0);
        String text = "{\"version\":1,\"firstSeen\":{\"" + API + "\":" + record + "},\"claims\":{}}";
        server.apply(
                CLAIMS,
                OURS + ", data: {state.json: '"
                        + text.replace("UID", cluster.target(API).uid()) + "'}");
    }

    /** The same without its label, in a namespace that has it, and behind a Service that is taken over. */
    private void asleepInAnEnvironment(String record) {
        asleep(record);
        server.apply(API, "metadata: {labels: null}");
        server.apply("Namespace/shop", "metadata: {" + FakeCluster.ENROLLED + "}");
        server.apply(SERVICE, """
                metadata: {managedFields: [{manager: helm, operation: Apply}]},
                spec: {selector: {app: api, wakeline.io/intercepted-by: wakeline}}""");
        server.apply(
                "EndpointSlice/shop/api-wakeline-ipv4",
                "metadata: {labels: {wakeline.io/installation: wakeline, wakeline.io/takeover: 'true'}}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ["UID",3]          | 3
            ["UID",0]          | 1
            ["UID",3,"parked"] | 0
            ["UID",3,"keda"]   | 0
            ["namesake",3]     | 1
            damaged            | 1
            """)
    void whatWakelinePutToSleepWakesToItsFirstSize(String record, int replicas) {
        asleep(record);

        finish(uninstall(Duration.ZERO));

        assertThat(cluster.replicas(API)).isEqualTo(replicas);
    }

    @Test
    void aZeroThatAManifestSetStays() {
        asleep("[\"UID\",3]");
        server.apply(API, "metadata: {managedFields: [{manager: helm, fieldsV1: {'f:spec': {'f:replicas': {}}}}]}");

        finish(uninstall(Duration.ZERO));

        assertThat(cluster.replicas(API)).isZero();
    }

    @Test
    void aWokenObjectIsLeftWithoutOurFieldManager() {
        asleep("[\"UID\",3]");
        server.apply(API, "metadata: {managedFields: [{manager: helm, operation: Apply}]}");

        finish(uninstall(Duration.ZERO));

        assertThat(cluster.replicas(API)).isEqualTo(3);
        assertThat(server.field(API, "/metadata/managedFields"))
                .asString()
                .contains("helm")
                .doesNotContain("wakeline");
    }

    @Test
    void everyPageAndKindIsWokenAndOnlyOurOwnObjectsAreDeleted() {
        IntStream.range(0, 100).forEach(i -> cluster.workload("StatefulSet/shop/awake-" + i, 2));
        cluster.workload("StatefulSet/shop/last", 0);
        List.of(CLAIMS, "EndpointSlice/shop/ours", LEASE).forEach(key -> server.apply(key, OURS + ", spec: {}"));
        List.of("ConfigMap/system/theirs", "EndpointSlice/shop/theirs").forEach(key -> server.apply(key, ""));

        finish(uninstall(Duration.ZERO));

        assertThat(cluster.replicas("StatefulSet/shop/last")).isOne();
        assertThat(cluster.replicas("StatefulSet/shop/awake-0")).isEqualTo(2);
        assertThat(server.keys(""))
                .filteredOn(key -> !key.startsWith("StatefulSet"))
                .containsExactly("ConfigMap/system/theirs", "EndpointSlice/shop/theirs");
    }

    @Test
    void nothingIsWokenUntilTheScalerHasStopped() {
        asleep("[\"UID\",3]");
        server.apply("Deployment/system/wakeline", "spec: {replicas: 2}");
        cluster.interceptor("a");
        server.apply("Pod/system/a", "metadata: {deletionTimestamp: '2001-01-01T00:00:00Z'}");
        server.apply(LEASE, "spec: {holderIdentity: a}");

        CompletableFuture<Void> run = uninstall(Duration.ofDays(1));
        cluster.await(ofMillis(50), () -> run.isDone() || server.requests("GET .*/leases/") > 1);
        assertThat(cluster.replicas("Deployment/system/wakeline")).isZero();
        assertThat(cluster.replicas(API)).isZero();

        server.apply(LEASE, "spec: {holderIdentity: null}");
        cluster.join(run);
        assertThat(cluster.replicas(API)).isEqualTo(3);
    }

    @Test
    void aScalerThatDoesNotStopFailsTheUninstall() {
        asleep("[\"UID\",3]");
        cluster.interceptor("a");

        assertThatThrownBy(() -> cluster.join(uninstall(ofSeconds(1))))
                .hasRootCauseMessage("the scaler is still running after 1s");

        assertThat(cluster.replicas(API)).isZero();
    }

    @Test
    void oneThatCannotBeWokenStopsNoOtherAndTheStoredSizesStayForASecondRun() {
        asleep("[\"UID\",3]");
        cluster.workload("Deployment/shop/web", 0);
        server.refuse("/api/scale", 403, "forbidden");

        assertThatThrownBy(() -> finish(uninstall(Duration.ZERO)))
                .hasRootCauseMessage("all else was woken, but not shop/api: the API server answered 403: forbidden");
        assertThat(cluster.replicas("Deployment/shop/web")).isOne();

        server.refuseNothing();
        finish(uninstall(Duration.ZERO));
        assertThat(cluster.replicas(API)).isEqualTo(3);
    }

    @Test
    void anEnvironmentIsGivenBackOnceTheLeaseOfALeaderOnALostNodeHasExpired() {
        asleepInAnEnvironment("[\"UID\",3]");
        cluster.interceptor("a");
        server.apply("Pod/system/a", "metadata: {deletionTimestamp: '2001-01-01T00:00:00Z'}");
        server.apply(LEASE, "spec: {holderIdentity: a}");

        CompletableFuture<Void> run = uninstall(Duration.ofDays(1));
        cluster.await(ofMillis(10), () -> run.isDone() || server.requests("GET .*/leases/") > 1);
        assertThat(server.field(SERVICE, KEY)).isEqualTo("wakeline");

        cluster.await(ofSeconds(1), run::isDone);
        run.join();
        assertThat(server.field(SERVICE, "/spec/selector")).isEqualTo(JsonObject.of("app", "api"));
        assertThat(server.field(SERVICE, "/metadata/managedFields"))
                .asString()
                .contains("helm")
                .doesNotContain("wakeline");
        assertThat(cluster.replicas(API)).isEqualTo(3);
        assertThat(server.keys("")).containsExactly(API, "Namespace/shop", "Pod/system/a", SERVICE);
        assertThat(server.requestLines("^(?!GET).*/shop/"))
                .containsSubsequence(
                        "PATCH /api/v1/namespaces/shop/services/api",
                        "DELETE /apis/discovery.k8s.io/v1/namespaces/shop/endpointslices/api-wakeline-ipv4",
                        "PATCH /apis/apps/v1/namespaces/shop/deployments/api/scale");
    }

    @Test
    void aParkedMemberAnUnrecordedOneAndTheServiceOfAnotherInstallationStay() {
        asleepInAnEnvironment("[\"UID\",3,\"parked\"]");
        server.apply("Deployment/shop/new", "spec: {replicas: 0, template: {spec: {}}}");
        server.apply(SERVICE, "spec: {selector: {wakeline.io/intercepted-by: other}}");

        cluster.join(uninstall(Duration.ZERO));

        assertThat(server.requestLines("PATCH .*/shop/")).isEmpty();
    }

    @Test
    void withTheRecordsLostEachMemberGetsOneReplicaAndNoOtherWorkloadAny() {
        asleepInAnEnvironment("damaged");
        List<String> others = List.of("Deployment/shop/excluded", "StatefulSet/shop/owned", "Deployment/blog/api");
        others.forEach(key -> server.apply(key, "spec: {replicas: 0, template: {spec: {}}}"));
        server.apply("Namespace/blog", "");
        server.apply("Deployment/shop/excluded", "metadata: {labels: {wakeline.io/enabled: 'false'}}");
        server.apply(
                "StatefulSet/shop/owned", "metadata: {ownerReferences: [{controller: true, kind: Widget, name: db}]}");

        cluster.join(uninstall(Duration.ZERO));

        assertThat(cluster.replicas(API)).isOne();
        assertThat(others).map(cluster::replicas).containsOnly(0);
    }

    @Test
    void aServiceThatCannotBeGivenBackFailsTheUninstallAndASecondRunFinishesIt() {
        asleepInAnEnvironment("[\"UID\",3]");
        server.refuse("PATCH .*/services/", 403, "forbidden");

        assertThatThrownBy(() -> cluster.join(uninstall(Duration.ZERO)))
                .hasRootCauseMessage("all else was woken, but not shop/api: the API server answered 403: forbidden");
        assertThat(cluster.replicas(API)).isEqualTo(3);

        server.refuseNothing();
        cluster.join(uninstall(Duration.ZERO));
        assertThat(server.field(SERVICE, KEY)).isNull();
    }

    @Test
    void anObjectOfAListedKindIsWokenFromItsRecordAlone() {
        String widget = "Widget/shop/db";
        server.apply(widget, "spec: {replicas: 0}");
        server.apply(CLAIMS, OURS + """
                , data: {state.json: '{"version":1,"firstSeen":{},"claims":{},
                  "otherKinds":{"example.com/v1 widgets Widget/shop/db":["%s",2]}}'}""".formatted(server.field(widget, "/metadata/uid")));

        finish(uninstall(Duration.ZERO));

        assertThat(cluster.replicas(widget)).isEqualTo(2);
    }

    @Test
    void aForbiddenNamespaceIsSkipped() {
        asleep("[\"UID\",3]");
        server.refuse("/deleted/", 403, "forbidden");

        finish(uninstall(Duration.ZERO, "deleted", "shop"));

        assertThat(cluster.replicas(API)).isEqualTo(3);
    }
}
