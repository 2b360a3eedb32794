package io.wakeline.platform.kubernetes;

import static io.wakeline.platform.kubernetes.EnvironmentFixture.DB;
import static io.wakeline.platform.kubernetes.EnvironmentFixture.WEB;
import static io.wakeline.platform.kubernetes.EnvironmentFixture.WORKER;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.RevisionNotice;
import io.wakeline.platform.kubernetes.api.FakeApiServer;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which workloads sleep with their environment, and the sizes that they return to. */
class EnvironmentMembersTest {
    private static final String MAILER = "Deployment/shop/mailer";
    private static final String CLAIMS = "ConfigMap/system/wakeline-register";
    private static final String ZERO_BY_HELM =
            "spec: {replicas: 0}, metadata: {managedFields: [{manager: helm, fieldsV1: {'f:spec': {'f:replicas': {}}}}]}";

    @RegisterExtension
    final EnvironmentFixture shop = new EnvironmentFixture();

    private final FakeApiServer server = shop.server;

    private List<Integer> sizes(String... keys) {
        return Stream.of(keys).map(shop.cluster::replicas).toList();
    }

    private void startTwoMembers() {
        shop.workload(WORKER, 3);
        shop.workload(MAILER, 2);
        shop.start().pass(ofSeconds(1));
    }

    private void removeLabel() {
        shop.removeLabel();
        shop.passUntil(
                () -> !String.valueOf(server.field(CLAIMS, "/data/state.json")).contains("shop/"));
    }

    private void jobPod(String job, String labels, String status) {
        server.apply("Pod/shop/" + job + "-x", """
                metadata: {labels: {%s}, ownerReferences: [{controller: true, apiVersion: batch/v1, kind: Job, name: %s}]},
                spec: {containers: [{name: app}]}, status: {%s}
                """.formatted(labels, job, status));
    }

    @Test
    void membersWakeToTheSizesThatTheyLastHadEvenUnderANewLeader() {
        shop.chart().start().pass(ofSeconds(1));
        server.apply(WORKER, "spec: {replicas: 5}");
        shop.catchUp();
        shop.sleep(WEB, DB, WORKER);
        assertThat(sizes(WEB, DB, WORKER)).containsOnly(0);

        shop.elect("b").pass(ofSeconds(1));
        assertThat(Stream.of(WEB, DB, WORKER).map(shop::workload)).noneMatch(one -> one.parked());
        shop.wake(WEB, DB, WORKER);

        assertThat(sizes(WEB, DB, WORKER)).containsExactly(2, 1, 5);
        assertThat(shop.leader().problems()).isEmpty();
    }

    @Test
    void aMemberMayNotSleepUntilItsNewSizeIsStored() {
        startTwoMembers();
        server.refuse("^(?!GET).*/configmaps", 500, "etcd timed out");

        server.apply(WORKER, "spec: {replicas: 5}");
        shop.pass(ofSeconds(1));
        assertThat(shop.workload(WORKER).traits().pinned()).contains("its size is not in the stored state yet");

        server.refuseNothing();
        shop.passUntil(() -> shop.maySleep(WORKER));
        assertThat(shop.workload(WORKER).wakeSize()).isEqualTo(5);
    }

    @Test
    void aMemberThatItsOwnerKeepsAtZeroIsParkedUntilItIsRaised() {
        shop.workload(WORKER, 3);
        shop.workload(MAILER, 0);
        shop.start().sleep(WORKER);
        assertThat(shop.workload(MAILER).parked()).isTrue();
        assertThat(shop.workload(WORKER).parked()).isFalse();

        server.apply(MAILER, "spec: {replicas: 2}");
        shop.pass(ofSeconds(1));
        assertThat(shop.workload(MAILER).parked()).isFalse();

        server.apply(MAILER, "spec: {replicas: 0}");
        shop.pass(ofSeconds(1));
        assertThat(shop.workload(MAILER).parked()).isTrue();
    }

    @Test
    void aDeployThatSetsASleepingMemberToZeroParksItAndItStaysThereWithoutTheLabel() {
        startTwoMembers();
        shop.sleep(WORKER, MAILER);

        server.apply(MAILER, ZERO_BY_HELM);
        shop.pass(ofSeconds(1));
        assertThat(shop.workload(MAILER).parked()).isTrue();

        removeLabel();
        assertThat(sizes(WORKER, MAILER)).containsExactly(3, 0);
    }

    @Test
    void anEnvironmentThatSomeoneScaledToZeroIsAsleepAndWakesThoseThatRan() {
        shop.workload(DB, 0);
        startTwoMembers();
        // A zero on the version that a leader inherited could be the last leader's.
        List.of(WORKER, MAILER).forEach(key -> server.apply(key, "status: {observedGeneration: 1}"));
        shop.pass(ofSeconds(1));

        List.of(WORKER, MAILER).forEach(key -> server.apply(key, "spec: {replicas: 0}"));
        shop.pass(ofSeconds(1));

        assertThat(Stream.of(WORKER, MAILER, DB).map(key -> shop.workload(key).parked()))
                .containsExactly(false, false, true);
        shop.wake(WORKER, MAILER);
        assertThat(sizes(WORKER, MAILER)).containsExactly(3, 2);
    }

    @Test
    void anEnvironmentThatIsFirstSeenAtZeroWakesEveryMemberToOne() {
        shop.workload(WORKER, 0);
        shop.workload(DB, 0);
        shop.start().pass(ofSeconds(1));

        assertThat(Stream.of(WORKER, DB).map(shop::workload)).noneMatch(one -> one.parked());
        shop.wake(WORKER, DB);
        assertThat(sizes(WORKER, DB)).containsOnly(1);
    }

    @Test
    void removingTheLabelWhileAsleepWakesAllButTheParked() {
        shop.workload(MAILER, 0);
        shop.chart().start().sleep(WEB, DB, WORKER);

        removeLabel();

        assertThat(sizes(WEB, DB, WORKER, MAILER)).containsExactly(2, 1, 3, 0);
    }

    @Test
    void aSleepingMemberThatIsLabelledFalseWakesAndTheOthersSleepOn() {
        startTwoMembers();
        shop.sleep(WORKER, MAILER);

        server.apply(MAILER, "metadata: {labels: {wakeline.io/enabled: 'false'}}");
        shop.pass(ofSeconds(2));

        assertThat(sizes(WORKER, MAILER)).containsExactly(0, 2);
        assertThat(shop.leader().serves(MAILER)).isFalse();
        assertThat(shop.leader().problems()).isEmpty();
    }

    @Test
    void aWorkloadThatAnOperatorOwnsIsReportedAndLeftAloneWithItsService() {
        shop.internal(DB, 1);
        server.apply(
                DB,
                "metadata: {ownerReferences: [{controller: true, apiVersion: example.com/v1, kind: Widget, name: pg}]}");

        shop.start().pass(ofSeconds(1));

        assertThat(shop.leader().serves(DB)).isFalse();
        assertThat(shop.cluster.events())
                .singleElement()
                .asString()
                .startsWith("Warning")
                .contains("the Widget pg owns it");
        assertThat(server.requestLines("^(?!GET).*/shop/(?!events)")).isEmpty();
    }

    @Test
    void aJobCountsWhileItsPodRunsUnlessThatCannotStartOrIsLabelledFalse() {
        jobPod("unplaced", "", "phase: Pending");
        jobPod(
                "broken",
                "",
                "podIP: 127.0.0.1, containerStatuses: [{name: app, state: {waiting: {reason: ImagePullBackOff}}}]");
        jobPod("endless", "wakeline.io/enabled: 'false'", "phase: Running, podIP: 127.0.0.1");
        startTwoMembers();
        assertThat(shop.member(WORKER).runningJob()).isEmpty();

        jobPod("report", "", "phase: Pending, podIP: 127.0.0.1");
        shop.cluster.await(() -> shop.member(WORKER).runningJob().equals(Optional.of("report")));
        assertThat(shop.member(MAILER).runningJob()).contains("report");

        jobPod("report", "", "phase: Succeeded");
        shop.cluster.await(() -> shop.member(WORKER).runningJob().isEmpty());
    }

    @Test
    void aMembersCallsAreToldByItsPodsAddressesUnlessThoseAreTheNodes() {
        shop.workload(WORKER, 1);
        shop.workload(MAILER, 1);
        server.apply("Pod/shop/mailer-0", "spec: {hostNetwork: true}");

        shop.start();

        assertThat(shop.member(WORKER).addresses()).containsExactly(InetAddress.getLoopbackAddress());
        assertThat(shop.member(MAILER).addresses()).isEmpty();
    }

    @Test
    void aWakeIsOneEventOnTheNamespaceAndNoneOnItsMembers() {
        startTwoMembers();
        RevisionNotice waking = new RevisionNotice(RevisionNotice.Kind.WAKING, "a request came");

        shop.leader().platform.publish(PlatformFixture.id(WORKER), waking);
        shop.leader().platform.publishForEnvironment("shop", waking);
        shop.catchUp();

        assertThat(shop.cluster.events()).containsExactly("Normal Waking shop: a request came");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "spec: {replicas: 0}",
                "spec: {replicas: 0}, metadata: {managedFields: [{manager: helm, fieldsV1: {'f:spec': {'f:replicas': {}}}}]}"
            })
    void anEnvironmentThatSomeoneScaledToZeroMayWakeItsMembersInTurn(String zero) {
        shop.workload(DB, 1);
        shop.workload(WORKER, 3);
        server.apply(WORKER, "metadata: {annotations: {wakeline.io/needs: db}}");
        shop.start().pass(ofSeconds(1));
        // A zero on the version that a leader inherited could be the last leader's.
        List.of(DB, WORKER).forEach(key -> server.apply(key, "status: {observedGeneration: 1}"));
        shop.pass(ofSeconds(1));
        List.of(DB, WORKER).forEach(key -> server.apply(key, zero));
        shop.pass(ofSeconds(1));
        assertThat(shop.workload(WORKER).parked()).as("asleep").isFalse();

        shop.wake(DB);
        shop.pass(ofSeconds(1));

        assertThat(shop.workload(WORKER).parked()).as("while it waits for db").isFalse();
    }

    @Test
    void aStatefulSetThatWouldLoseItsVolumesIsLeftAlone() {
        shop.workload(DB, 1);
        server.apply(
                DB,
                "spec: {volumeClaimTemplates: [{metadata: {name: data}}], persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}");
        shop.start().pass(ofSeconds(1));

        assertThat(shop.leader().serves(DB)).isFalse();
        assertThat(shop.cluster.events()).singleElement().asString().contains("a sleep would delete its volumes");
    }
}
