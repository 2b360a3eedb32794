package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSchedulingGate;
import io.fabric8.kubernetes.api.model.Quantity;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An installation with many apps. The second test adds to what the first has made. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("alone")
class CrowdIT {
    @RegisterExtension
    static final Installation wakeline = new Installation().withNamespaces(2);

    private static int known() {
        return wakeline.status().getJsonArray("revisions").size();
    }

    /** Adds sleeping apps until this many are served. */
    private static void fillTo(int apps) {
        IntStream.range(known(), apps)
                .parallel()
                .forEach(i -> wakeline.app("app-" + i).withProbe().submit());
        Cluster.await(apps + " apps").pollInterval(Duration.ofSeconds(1)).until(() -> known() == apps);
    }

    /** A generation grows with every change of the replicas, even one that is undone. */
    private static Map<String, Long> generations() {
        return wakeline.namespaces().stream()
                .flatMap(
                        namespace -> Cluster.API.apps().deployments().inNamespace(namespace).list().getItems().stream())
                .collect(Collectors.toMap(
                        one -> one.getMetadata().getName(),
                        one -> one.getMetadata().getGeneration()));
    }

    /** Every write from now until the Lease has been renewed four times, which is longer than the apps' window. */
    private static List<AuditLog.Write> writesInAWhile() {
        AuditLog audit = wakeline.audit();
        Cluster.await("four renewals").until(() -> audit.writesTo("leases").size() >= 4);
        return audit.writes();
    }

    @Test
    @Order(1)
    void aRestartAmongThreeHundredAppsChangesNoReplicasAndWritesOnlyItsAddresses() {
        App seven = wakeline.app("seven")
                .withReplicas(7)
                .with("min-scale", "7")
                .with("target", "1")
                .with("window", "4s")
                .create();
        App two = wakeline.app("two")
                .withReplicas(2)
                .with("min-scale", "2")
                .with("target", "1")
                .with("window", "4s")
                .with("sleep-after", "4s")
                .create();
        App idle =
                wakeline.app("idle").withReplicas(1).with("sleep-after", "1h").create();
        LabelledService service = new LabelledService(wakeline.namespace(), "two").apply(LabelledService.ONE_PORT);
        // The older Deployment claims the host second, so only the stored state can tell who has it.
        App rival = wakeline.app(wakeline.namespaces().get(1), "rival").create();
        App owner = wakeline.app("owner").create();
        App typo = wakeline.app("typo")
                .withReplicas(1)
                .with("sleep-after", "soon")
                .with("timout", "3s")
                .create();
        App lost = wakeline.app("lost")
                .with("port", "nowhere")
                .with("hosts", "http://lost/")
                .submit();
        fillTo(300);
        rival.annotate("hosts", owner.host());
        Cluster.await("the Events")
                .until(() -> Stream.of(rival, typo, lost)
                        .allMatch(app ->
                                app.events().stream().anyMatch(event -> event.matches("(Problem|RouteConflict): .*"))));
        assertThat(service.awaitEndpoints(wakeline).firstAnswer(80).status()).isEqualTo(200);
        List<Integer> ports = service.ports();

        LoadGenerator byHost = LoadGenerator.start(16, List.of(wakeline.service()), seven.host(), "/slow/1000");
        LoadGenerator byService =
                LoadGenerator.start(6, List.of(Cluster.service(wakeline.namespace(), "two", 80)), "two", "/slow/500");
        try (byHost;
                byService) {
            Cluster.await("every pod to answer")
                    .until(() -> byHost.pods().size() == 7 && byService.pods().size() == 2);
            // From here only the load keeps them up, at the size at which they were first seen.
            List.of(seven, two).forEach(app -> app.annotate("min-scale", "0"));
            Cluster.await("a settled system")
                    .until(() -> writesInAWhile().stream()
                            .allMatch(write -> write.resource().equals("leases")));
            Map<String, Long> before = generations();
            List<String> problems = wakeline.problems();
            // As the API server does after an hour.
            wakeline.namespaces()
                    .forEach(namespace ->
                            Cluster.API.v1().events().inNamespace(namespace).delete());
            AuditLog audit = wakeline.audit();

            wakeline.restart();
            service.awaitEndpoints(wakeline);

            assertThat(writesInAWhile()).allMatch(write -> write.resource().equals("leases"));
            assertThat(audit.writes())
                    .filteredOn(write -> !write.resource().equals("leases"))
                    .isNotEmpty()
                    .allMatch(write -> write.resource().equals("endpointslices")
                            && write.verb().equals("update"));
            assertThat(generations()).isEqualTo(before);
            assertThat(List.of(seven, two, idle, typo)).map(App::replicas).containsExactly(7, 2, 1, 1);
            assertThat(service.ports()).isEqualTo(ports);
            assertThat(wakeline.problems())
                    .containsExactlyInAnyOrderElementsOf(problems)
                    .anyMatch(problem -> problem.contains("/typo: wakeline.io/sleep-after"))
                    .anyMatch(problem -> problem.contains("/lost: wakeline.io/hosts"));
        }
        assertThat(byHost.failures()).isEmpty();
        assertThat(byService.failures()).isEmpty();
        assertThat(owner.get("/").field("pod")).startsWith("owner-");
        assertThat(typo.get("/").status()).isEqualTo(200);
    }

    @Test
    @Order(2)
    @EnabledIfSystemProperty(named = "cluster.thorough", matches = "true", disabledReason = "a memory benchmark")
    void aThousandAppsAndFiveThousandUnrelatedPodsFitInTheChartsMemory() {
        String elsewhere = wakeline.namespaces().get(1);
        fillTo(1000);
        // Pods of Deployments, since Wakeline remembers those. The gate keeps them off the node.
        for (int i = 0; i < 10; i++) {
            wakeline.app(elsewhere, "unrelated-" + i)
                    .withProbe()
                    .withReplicas(500)
                    .edit(deployment -> {
                        deployment.getMetadata().getLabels().clear();
                        deployment
                                .getSpec()
                                .getTemplate()
                                .getSpec()
                                .setSchedulingGates(List.of(new PodSchedulingGate("test/never")));
                    })
                    .submit();
        }
        Cluster.await("5,000 Pods")
                .pollInterval(Duration.ofSeconds(1))
                .atMost(Duration.ofMinutes(10))
                .until(() -> Cluster.API.apps().deployments().inNamespace(elsewhere).list().getItems().stream()
                                .mapToInt(one -> one.getStatus() == null
                                        ? 0
                                        : Objects.requireNonNullElse(
                                                one.getStatus().getReplicas(), 0))
                                .sum()
                        >= 5000);
        fit("watched them arrive");

        // A new process lists them all at once. This one also has the optimising compiler, as users' do.
        wakeline.set("javaOpts", "").set("replicaCount", 1).install();
        assertThat(known()).isEqualTo(1000);
        assertThat(wakeline.app("app-999").get("/").status()).isEqualTo(200);
        fit("listed them");
    }

    private static void fit(String how) {
        assertThat(wakeline.pods()).isNotEmpty();
        for (Pod pod : Cluster.pods(wakeline.home(), "wakeline.io/installation", Installation.NAME)) {
            assertThat(pod.getSpec().getContainers().get(0).getResources().getLimits())
                    .containsEntry("memory", new Quantity("384Mi"));
            assertThat(pod.getStatus().getContainerStatuses().get(0).getRestartCount())
                    .isZero();
            long mebibytes = wakeline.peakMebibytes(pod);
            System.out.println("Peak resident memory of an interceptor that " + how + ": " + mebibytes + " MiB");
            assertThat(mebibytes).isLessThan(384);
        }
    }
}
