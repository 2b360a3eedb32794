package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One unchanged chart behind Traefik, from the label on its namespace to Wakeline's end. The tests are steps, in order. */
@TestMethodOrder(OrderAnnotation.class)
class EnvironmentsIT {
    @RegisterExtension
    static final Installation wakeline = new Installation()
            .set("environments.enabled", true)
            .set("replicaCount", Cluster.THOROUGH ? 2 : 1)
            .set("defaults.window", "1s")
            .set("defaults.sleep-after", "2s");

    private static final Environment environment = new Environment(wakeline, wakeline.namespace());
    private static final Shop shop = new Shop(wakeline.namespace());
    private static Traefik traefik;
    private static Map<String, JsonObject> asInstalled;

    @BeforeAll
    static void installTheChart() throws IOException {
        traefik = new Traefik(shop.namespace());
        shop.helmUpgrade("").orFail();
        shop.awaitPage(traefik);
        asInstalled = environment.objects();
    }

    @AfterAll
    static void stopTraefik() {
        if (traefik != null) {
            traefik.close();
        }
    }

    @Test
    @Order(1)
    void checkSaysWhatTheLabelWouldDo() {
        String report = Installation.cli("check", "--namespace", shop.namespace(), "--home", wakeline.home())
                .orFail();
        assertThat(report)
                .containsIgnoringWhitespaces(
                        "Deployment frontend 2 replicas",
                        "StatefulSet postgres 1 replica",
                        "CronJob report",
                        "Service frontend 80 HTTP to frontend; an entry by Ingress shop",
                        "Service postgres 5432 bytes to postgres")
                .contains("4 members", "0 warnings, 0 mistakes");
        assertThat(environment.objects()).isEqualTo(asInstalled);
    }

    @Test
    @Order(2)
    void oneLabelPutsItToSleepWhereScrapesLeaveIt() {
        environment.label();
        environment.awaitAsleep();

        for (String agent : List.of("Prometheus/3.5.0", "ELB-HealthChecker/2.0")) {
            TimedResponse viaGateway = traefik.endpoint()
                    .send("GET", "/", Map.of("Host", shop.host(), "User-Agent", agent))
                    .join();
            TimedResponse direct = Cluster.service(shop.namespace(), "api", 80)
                    .send("GET", "/", Map.of("User-Agent", agent))
                    .join();
            assertThat(List.of(viaGateway.outcome(), direct.outcome())).containsOnly("ignored");
        }
        Cluster.await("its status")
                .until(() ->
                        environment.status().orElseThrow().getString("state").equals("asleep"));
        AuditLog audit = wakeline.audit();
        Cluster.await("the Lease alone").until(() -> audit.writesTo("leases").size() >= 2);
        assertThat(audit.writesTo("deployments/scale")).isEmpty();
        assertThat(environment.isAtZero()).isTrue();
        assertThat(wakeline.problems()).isEmpty();
    }

    @Test
    @Order(3)
    void oneRequestWakesEveryMemberAndGetsARowOfTheDatabase() {
        assertThat(shop.visit(traefik).body()).isEqualTo(Shop.PAGE);

        assertThat(environment.sizes()).isEqualTo(Shop.SIZES);
        assertThat(environment.status().orElseThrow().getJsonArray("members")).hasSize(Shop.SIZES.size());
        Cluster.await("the Events")
                .untilAsserted(() -> assertThat(environment.events())
                        .anyMatch(event -> event.startsWith("Sleeping: "))
                        .anyMatch(event -> event.matches("Waking: waking, after .* asleep: .*POST.*")));
    }

    @Test
    @Order(4)
    void aCronJobsPodWakesItReachesPostgresAtOnceAndKeepsItAwake() {
        environment.awaitAsleep();

        environment.kubectl("create", "job", "report", "--from=cronjob/report").orFail();
        String phase = Cluster.await("the Job's only pod")
                .until(
                        () -> Cluster.pods(shop.namespace(), "job-name", "report").stream()
                                .map(pod -> pod.getStatus().getPhase())
                                .findFirst()
                                .orElse(""),
                        now -> now.equals("Succeeded") || now.equals("Failed"));

        List<String> serverStarts =
                environment.kubectl("logs", "job/report").orFail().lines().toList();
        assertThat(phase).as("after %s", serverStarts).isEqualTo("Succeeded");
        assertThat(serverStarts).hasSize(2).containsOnly(serverStarts.get(0));
    }

    @Test
    @Order(5)
    void aSilentConnectionFromOutsideWakesItAndKeepsItAwake() throws IOException {
        environment.awaitAsleep();

        try (Socket session = new LabelledService(shop.namespace(), "postgres").firstConnection(5432)) {
            // An SSLRequest, which a server without TLS declines with one letter.
            session.getOutputStream().write(HexFormat.of().parseHex("0000000804d2162f"));
            assertThat(session.getInputStream().read()).isEqualTo('N');
            Cluster.await("it to stay awake")
                    .during(Duration.ofSeconds(8))
                    .atMost(Duration.ofSeconds(20))
                    .until(() -> environment.sizes().equals(Shop.SIZES));
        }
        environment.awaitZero();
    }

    @Test
    @Order(6)
    void removingTheLabelGivesEverythingBack() {
        environment.removeLabel();

        Cluster.await("every object")
                .untilAsserted(() -> assertThat(environment.objects()).isEqualTo(asInstalled));
        shop.awaitPage(traefik);
        Cluster.await("its status to go")
                .untilAsserted(() -> assertThat(environment.status()).isEmpty());
    }

    @Test
    @Order(7)
    void membersCallEachOtherWithEveryInterceptorDeadAndReleaseGivesAllBack() {
        environment.label();
        environment.awaitZero();
        Cluster.kubectl("annotate", "namespace", shop.namespace(), "wakeline.io/sleep-after=10m")
                .orFail();
        assertThat(shop.visit(traefik).body()).isEqualTo(Shop.PAGE);
        Cluster.await("the internal Services to be left alone")
                .until(() -> !environment.leadsToWakeline("api") && !environment.leadsToWakeline("postgres"));
        Cluster.await("kube-proxy")
                .until(() -> Command.run("iptables-save", "-t", "nat")
                        .orFail()
                        .lines()
                        .noneMatch(rule ->
                                rule.matches(".*" + shop.namespace() + "/(api|postgres) -> \\S+:[23]\\d{4}\\D.*")));

        List<Pod> interceptors = wakeline.pods();
        interceptors.forEach(pod -> NodeFaults.signal("STOP", pod));
        try {
            String frontend = Cluster.pods(shop.namespace(), "app", "frontend")
                    .get(0)
                    .getMetadata()
                    .getName();
            assertThat(environment
                            .kubectl(
                                    "exec",
                                    frontend,
                                    "--",
                                    "sh",
                                    "-c",
                                    "for i in $(seq 20); do timeout 20 wget -qO- 127.0.0.1:8080; done")
                            .orFail())
                    .isEqualTo(Shop.PAGE.repeat(20));

            Installation.cli("release", "--home", wakeline.home(), "--namespace", shop.namespace())
                    .orFail();
        } finally {
            Cluster.API.pods().inNamespace(wakeline.home()).withGracePeriod(1).delete();
        }
        assertThat(environment.objects()).isEqualTo(asInstalled);
        shop.awaitPage(traefik);
    }
}
