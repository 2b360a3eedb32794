package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** From install to uninstall, with the chart's hooks, in a namespace that admits only restricted pods. */
@Execution(ExecutionMode.CONCURRENT)
class LifecycleIT {
    @RegisterExtension
    static final Installation helm = withHooks();

    @RegisterExtension
    static final Installation plain = withHooks();

    @RegisterExtension
    static final Installation bereft = new Installation().withNamespaces(2).set("replicaCount", 1);

    private static Installation withHooks() {
        return new Installation()
                .notInstalled()
                .set("peerSecret.existingSecret", "")
                .set("replicaCount", 1)
                .set("defaults.sleep-after", "1s");
    }

    @Test
    void helmMakesTheSecretOnceAndWakesSleepersOnUninstall() {
        helm.install();
        String secret = peerSecret(helm);
        assertThat(Base64.getDecoder().decode(secret)).hasSizeGreaterThanOrEqualTo(32);
        assertRunsRestricted(helm);

        App pair = helm.app("pair").withReplicas(2).create();
        App parked = helm.app("parked")
                .withReplicas(1)
                .edit(deployment -> deployment.getMetadata().getLabels().clear())
                .submit();
        parked.scaleByHand(0);
        parked.patch("{\"metadata\": {\"labels\": {\"wakeline.io/enabled\": \"true\"}}}");
        helm.install();
        assertThat(peerSecret(helm)).isEqualTo(secret);
        pair.awaitReplicas(0);
        assertThat(state(helm)).contains("lease.coordination.k8s.io/wakeline", "configmap/wakeline-");

        helm.uninstall();

        assertThat(pair.replicas()).isEqualTo(2);
        assertThat(parked.replicas()).isZero();
        Cluster.await("the interceptors to end")
                .untilAsserted(() -> assertThat(names(helm, "pods")).isEmpty());
        assertThat(pair.replicas()).isEqualTo(2);
        assertThat(state(helm)).doesNotContain("wakeline");
        assertThat(names(helm, "serviceaccounts,roles,rolebindings,jobs,services,deployments"))
                .doesNotContain("wakeline");
    }

    /** The steps of the plain manifests, rendered here for a namespace of the test's own. */
    @Test
    void kubectlAloneInstallsAndReleases() {
        Cluster.apply(
                plain.helm("template", "--set=uninstallHook.enabled=false").orFail());
        plain.awaitReady();
        App docs = plain.app("docs").create();
        assertThat(docs.get("/").status()).isEqualTo(200);
        docs.awaitReplicas(0);

        Cluster.apply(
                plain.helm("template", "--show-only=templates/release.yaml").orFail());
        Cluster.kubectl(
                        "wait",
                        "job/wakeline-release",
                        "--for=condition=Complete",
                        "--timeout=3m",
                        "--namespace",
                        plain.home())
                .orFail();

        assertThat(docs.replicas()).isEqualTo(1);
        assertThat(state(plain)).doesNotContain("wakeline");
    }

    @Test
    void aLoneInterceptorHandsOverCleanlyEvenIfAServedNamespaceIsDeleted() {
        String gone = bereft.namespaces().get(1);
        App docs = bereft.app("docs")
                .with("sleep-after", "1s")
                .with("window", "1s")
                .create();
        LabelledService service = new LabelledService(docs.namespace(), "docs")
                .apply("{ports: [{port: 80}]}")
                .awaitEndpoints(bereft);
        Cluster.kubectl("delete", "namespace", gone).orFail();

        try (ObjectVersionRecorder<EndpointSlice> slices =
                        new ObjectVersionRecorder<>(EndpointSlice.class, docs.namespace());
                ObjectVersionRecorder<Lease> leases = new ObjectVersionRecorder<>(Lease.class, bereft.home())) {
            bereft.restart();
            service.awaitEndpoints(bereft);

            assertThat(slices.seen())
                    .as("the Service always has an address")
                    .isNotEmpty()
                    .allSatisfy(slice -> assertThat(slice.getEndpoints()).isNotEmpty());
            assertThat(leases.seen())
                    .as("the Lease is given up, and not left to run out")
                    .anyMatch(lease -> lease.getSpec().getHolderIdentity() == null);
        }

        assertThat(docs.get("/").status()).isEqualTo(200);
        docs.awaitReplicas(0);
        assertThat(bereft.problems()).anyMatch(problem -> problem.contains("cannot watch Deployments in " + gone));
    }

    private static void assertRunsRestricted(Installation wakeline) {
        Command ordinary =
                Cluster.kubectl("run", "ordinary", "--image=none", "--dry-run=server", "--namespace", wakeline.home());
        assertThat(ordinary.output()).as("a pod that is not restricted").contains("violates PodSecurity \"restricted");

        String inside = Cluster.kubectl(
                        "exec",
                        "deployment/wakeline",
                        "--namespace",
                        wakeline.home(),
                        "--",
                        "sh",
                        "-c",
                        "cat /proc/1/status /proc/1/mounts /proc/1/maps; java -XshowSettings:properties -version; wakeline --version")
                .orFail();
        assertThat(inside)
                .contains("Uid:\t65532", "CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2")
                .containsPattern("(?m)^\\S+ / \\S+ ro,")
                .contains(
                        "netty_transport_native_epoll",
                        "sun.jnu.encoding = UTF-8",
                        "wakeline " + System.getProperty("wakeline.version"));
    }

    private static String peerSecret(Installation wakeline) {
        return Cluster.API
                .secrets()
                .inNamespace(wakeline.home())
                .withName("wakeline-peer")
                .require()
                .getData()
                .get("secret");
    }

    private static String state(Installation wakeline) {
        return names(wakeline, "leases,configmaps");
    }

    private static String names(Installation wakeline, String kinds) {
        return Cluster.kubectl("get", kinds, "--output=name", "--namespace", wakeline.home())
                .orFail();
    }
}
