package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Many sleeping environments of five members, with the chart's default memory. docs/performance.md has the method. It
 * serves every namespace, so nothing else may use the cluster, which is best taken down afterwards.
 */
class EnvironmentsBenchmark {
    private static final int ENVIRONMENTS = Integer.getInteger("environments", 1000);
    private static final Duration QUIET = Duration.ofMinutes(2);

    @RegisterExtension
    static final Installation wakeline = new Installation()
            .set("namespaces", List.of())
            .set("environments.enabled", true)
            .set("javaOpts", "")
            .set("resources.requests.cpu", "500m")
            .notInstalled();

    @Test
    void theyFitAndWriteNothingButTheLease() {
        Shop shop = new Shop(wakeline.namespace());
        String manifests = shop.manifests();
        IntStream.range(1, ENVIRONMENTS)
                .parallel()
                .forEach(i -> createAsleep(wakeline.home() + "-" + i, manifests.replace(shop.host(), i + ".test")));
        // The controllers take their work in order, so this one's is done last.
        Cluster.apply(shop.namespace(), manifests);
        Environment last = new Environment(wakeline, shop.namespace());
        last.kubectl(
                        "wait",
                        "--for=jsonpath={.status.readyReplicas}=1",
                        "statefulset/postgres",
                        "deployment/api",
                        "--timeout=5m")
                .orFail();
        last.kubectl("create", "deployment", "mailer", "--image=local/busybox:1")
                .orFail();
        Cluster.kubectl(
                        "annotate",
                        "namespace",
                        shop.namespace(),
                        "wakeline.io/sleep-after=10s",
                        "wakeline.io/window=10s")
                .orFail();
        last.label();

        long began = System.nanoTime();
        wakeline.install();
        Cluster.await("every entry to be taken over")
                .pollInterval(Duration.ofSeconds(10))
                .atMost(Duration.ofMinutes(15))
                .until(
                        () -> Cluster.API
                                .services()
                                .inAnyNamespace()
                                .withField("metadata.name", "frontend")
                                .list()
                                .getItems()
                                .stream()
                                .allMatch(service ->
                                        service.getSpec().getSelector().containsKey(Environment.SELECTOR_KEY)));
        System.out.printf(
                "All taken over %d s after the install began%n",
                Duration.ofNanos(System.nanoTime() - began).toSeconds());
        Cluster.await("the last one's sleep")
                .pollInterval(Duration.ofSeconds(2))
                .atMost(Duration.ofMinutes(10))
                .until(last::isAtZero);
        last.awaitAsleep();
        Cluster.await("the writes to end")
                .atMost(Duration.ofMinutes(10))
                .until(() -> writesDuring(Duration.ofSeconds(30)).size() == 1);

        Map<String, Long> writes = writesDuring(QUIET);
        System.out.printf("Writes in %d s: %s%n", QUIET.toSeconds(), writes);
        assertThat(writes).containsOnlyKeys("leases");
        assertThat(wakeline.status().getJsonArray("revisions").stream().map(JsonObject.class::cast))
                .hasSize(ENVIRONMENTS)
                .allMatch(one -> one.getString("state").equals("asleep")
                        && one.getJsonArray("members").size() == 5);
        assertThat(wakeline.problems()).isEmpty();

        TimedResponse page = Cluster.service(shop.namespace(), "frontend", 80)
                .send("POST", shop.host(), "/")
                .join();
        assertThat(page.body()).isEqualTo(Shop.PAGE);
        System.out.printf(
                "One woke and answered in %d ms%n",
                Duration.between(page.sent(), page.answered()).toMillis());
        assertThat(wakeline.pods()).hasSize(2).allSatisfy(pod -> {
            Cluster.endpoint(pod, 9090).get("/metrics");
            Installation.status(pod);
            long peak = wakeline.peakMebibytes(pod);
            System.out.printf("Peak resident memory of an interceptor: %d MiB%n", peak);
            assertThat(peak).isLessThanOrEqualTo(384);
            assertThat(pod.getStatus().getContainerStatuses().get(0).getRestartCount())
                    .isZero();
        });

        assertThat(failuresDuringARestart()).isEmpty();
    }

    /** Scrapes sleeping environments, which wakes none, until the old interceptors are gone. */
    private static List<String> failuresDuringARestart() {
        List<HttpEndpoint> services = IntStream.range(1, ENVIRONMENTS)
                .filter(i -> i % 50 == 1)
                .mapToObj(i -> Cluster.service(wakeline.home() + "-" + i, "api", 80))
                .toList();
        List<Pod> old = wakeline.pods();
        List<String> failures = new ArrayList<>();
        CompletableFuture<Void> restart = CompletableFuture.runAsync(wakeline::restart);
        Cluster.await("the restart")
                .atMost(Duration.ofMinutes(10))
                .pollInterval(Duration.ofMillis(500))
                .until(() -> {
                    for (HttpEndpoint service : services) {
                        service.send("POST", "/", Map.of("User-Agent", "Prometheus/3.5.0"))
                                .handle((answer, failure) ->
                                        failure != null && failures.add(Instant.now() + " " + failure))
                                .join();
                    }
                    return restart.isDone()
                            && old.stream()
                                    .allMatch(pod -> Cluster.API.resource(pod).get() == null);
                });
        restart.join();
        System.out.printf("Scrapes that failed during a rolling restart: %d%n", failures.size());
        return failures;
    }

    private static Map<String, Long> writesDuring(Duration time) {
        AuditLog audit = wakeline.audit();
        Cluster.await("the time to pass")
                .during(time)
                .atMost(time.multipliedBy(2))
                .until(() -> true);
        return audit.writes().stream().collect(Collectors.groupingBy(AuditLog.Write::resource, Collectors.counting()));
    }

    /** The chart at zero, with a second worker. A paused Deployment gets no ReplicaSet, which spares the small cluster. */
    private static void createAsleep(String namespace, String manifests) {
        Cluster.API
                .resource(new NamespaceBuilder()
                        .withNewMetadata()
                        .withName(namespace)
                        .addToLabels("wakeline.io/enabled", "true")
                        .endMetadata()
                        .build())
                .create();
        List<HasMetadata> objects =
                new ArrayList<>(Cluster.API.getKubernetesSerialization().<List<HasMetadata>>unmarshal(manifests));
        Cluster.API
                .getKubernetesSerialization()
                .<List<HasMetadata>>unmarshal(manifests.replace("worker", "mailer"))
                .stream()
                .filter(object -> object.getMetadata().getName().equals("mailer"))
                .forEach(objects::add);
        for (HasMetadata object : objects) {
            if (object instanceof Deployment deployment) {
                deployment.getSpec().setReplicas(0);
                deployment.getSpec().setPaused(true);
            } else if (object instanceof StatefulSet set) {
                set.getSpec().setReplicas(0);
            }
            Cluster.API.resource(object).inNamespace(namespace).create();
        }
    }
}
