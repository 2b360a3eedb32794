package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** As many sleeping Deployments as one installation is meant for. docs/performance.md has the method. */
class WorkloadsBenchmark {
    private static final int WORKLOADS = Integer.getInteger("workloads", 20_000);
    private static final String MEMORY = System.getProperty("memory", "2Gi");

    @RegisterExtension
    static final Installation wakeline = new Installation()
            .withNamespaces(20)
            .set("javaOpts", "")
            .set("resources.requests.cpu", "500m")
            .set("resources.limits.memory", MEMORY)
            .notInstalled();

    @Test
    void theLastOneStillSleepsAndWakes() {
        List<String> namespaces = wakeline.namespaces();
        IntStream.range(2, WORKLOADS)
                .parallel()
                .forEach(i -> wakeline.app(namespaces.get(i % namespaces.size()), "app-" + i)
                        .withProbe()
                        // A paused one gets no ReplicaSet, which spares the small cluster half of its work.
                        .edit(deployment -> deployment.getSpec().setPaused(true))
                        .submit());

        // The controller takes them in order, and Wakeline's own would wait behind them.
        App newest = wakeline.app("newest").submit();
        Cluster.await("the Deployment controller")
                .pollInterval(Duration.ofSeconds(2))
                .atMost(Duration.ofMinutes(20))
                .until(() -> newest.deployment().getStatus().getObservedGeneration() != null);

        long began = System.nanoTime();
        wakeline.install();
        System.out.printf("Ready %d s after the install began%n", secondsSince(began));
        App last = wakeline.app(namespaces.get(namespaces.size() - 1), "last")
                .withReplicas(1)
                .with("window", "4s")
                .with("sleep-after", "4s")
                .submit();
        Cluster.await("its sleep").atMost(Duration.ofMinutes(10)).until(() -> last.replicas() == 0);
        Cluster.await("its pod to go").until(() -> last.pods().isEmpty());

        began = System.nanoTime();
        assertThat(last.get("/").status()).isEqualTo(200);
        System.out.printf("Woken and answered in %d s%n", secondsSince(began));
        assertThat(wakeline.status().getJsonArray("revisions").size()).isEqualTo(WORKLOADS);
        assertThat(wakeline.problems()).isEmpty();
        for (Pod pod : Cluster.pods(wakeline.home(), "wakeline.io/installation", Installation.NAME)) {
            assertThat(pod.getStatus().getContainerStatuses().get(0).getRestartCount())
                    .isZero();
            Cluster.endpoint(pod, 9090).get("/metrics");
            System.out.printf("Peak resident memory of an interceptor: %d MiB%n", wakeline.peakMebibytes(pod));
        }
    }

    private static long secondsSince(long nanos) {
        return Duration.ofNanos(System.nanoTime() - nanos).toSeconds();
    }
}
