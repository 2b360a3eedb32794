package io.wakeline.platform.kubernetes.scale;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
    void aForbiddenNamespaceIsSkipped() {
        asleep("[\"UID\",3]");
        server.refuse("/deleted/", 403, "forbidden");

        finish(uninstall(Duration.ZERO, "deleted", "shop"));

        assertThat(cluster.replicas(API)).isEqualTo(3);
    }
}
