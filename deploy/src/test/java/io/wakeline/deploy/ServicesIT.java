package io.wakeline.deploy;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ContainerPortBuilder;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The ways in: labelled Services, their DNS names, an ingress controller, a Gateway, and hosts. */
@Execution(ExecutionMode.CONCURRENT)
class ServicesIT {
    @RegisterExtension
    static final Installation wakeline =
            new Installation().withNamespaces(2).set("allowedHosts", List.of("*.{namespace}.test", "*.shared.test"));

    /** The database is made at each start, so that its port stays closed for seconds. */
    private static final String POSTGRES = """
            apiVersion: apps/v1
            kind: StatefulSet
            metadata:
              name: db
              labels: {wakeline.io/enabled: "true"}
              annotations: {wakeline.io/sleep-after: 5s, wakeline.io/window: 1s}
            spec:
              replicas: 0
              selector: {matchLabels: {app: db}}
              template:
                metadata: {labels: {app: db}}
                spec:
                  securityContext: {runAsUser: 999}
                  containers:
                    - name: postgres
                      image: local/postgres:1
                      command: [sh, -c]
                      args:
                        - >-
                          initdb -A trust -N /tmp/data && echo host all all all trust >>/tmp/data/pg_hba.conf &&
                          exec postgres -D /tmp/data -h '*' -k ''
                      ports: [{name: postgres, containerPort: 5432}]
                      resources: {requests: {cpu: 100m}}
                      readinessProbe: {exec: {command: [pg_isready, -h, 127.0.0.1]}, timeoutSeconds: 10}
            """;

    /** Each prints when its server started, or its error. Debian's psql on the PATH is a Perl script. */
    private static final String FIFTY_CLIENTS = """
            psql=$(ls /usr/lib/postgresql/*/bin/psql | tail -1)
            for i in $(seq 50); do $psql -XAt -h "$1" -U postgres -c 'select pg_postmaster_start_time()' & done
            wait
            """;

    private final String one = wakeline.namespaces().get(0);
    private final String other = wakeline.namespaces().get(1);

    private static App withoutHosts(String namespace, String name) {
        return wakeline.app(namespace, name)
                .edit(deployment -> deployment.getMetadata().getAnnotations().clear());
    }

    private static void awaitProblem(LabelledService service, String words) {
        Cluster.await("a problem and an Event").untilAsserted(() -> {
            assertThat(wakeline.problems())
                    .anyMatch(problem -> problem.startsWith(service.namespace() + "/" + service.name() + ": ")
                            && problem.contains(words));
            assertThat(service.events()).anyMatch(event -> event.contains(words));
        });
    }

    @Test
    void twoNamespacesEachReachTheirOwnApi() {
        List<LabelledService> services = wakeline.namespaces().stream()
                .map(namespace -> new LabelledService(namespace, "api").apply("{ports: [{port: 80}]}"))
                .toList();
        App first = withoutHosts(one, "api").create();
        App second = wakeline.app(other, "api").create();

        assertThat(services.get(0).awaitEndpoints(wakeline).firstAnswer(80).field("namespace"))
                .isEqualTo(one);
        assertThat(first.replicas()).isEqualTo(1);
        assertThat(second.replicas()).isZero();
        assertThat(services.get(1).awaitEndpoints(wakeline).firstAnswer(80).field("namespace"))
                .isEqualTo(other);

        TimedResponse withAnothersHost = Cluster.service(one, "api", 80).get(second.host(), "/");
        assertThat(withAnothersHost.field("namespace")).isEqualTo(one);
        assertThat(withAnothersHost.field("host")).isEqualTo(second.host());
        assertThat(wakeline.traffic().get("api", "/").outcome()).isEqualTo("no-route");
    }

    @Test
    void eachPortLeadsToItsTargetAndKeepsItsNumberWhenAnotherIsAdded() {
        String two = "{name: web, port: 80, targetPort: http}, {name: admin, port: 81, targetPort: admin}";
        LabelledService service = new LabelledService(one, "ports").apply("{ports: [" + two + "]}");
        withoutHosts(one, "ports")
                .withEnv("PORTS", "9002,9001,8080")
                .editContainer(container -> container
                        .getPorts()
                        .add(new ContainerPortBuilder()
                                .withName("admin")
                                .withContainerPort(9001)
                                .build()))
                .create();

        assertThat(service.awaitEndpoints(wakeline).firstAnswer(80).field("port"))
                .isEqualTo("8080");
        assertThat(service.firstAnswer(81).field("port")).isEqualTo("9001");
        List<Integer> before = service.ports();

        service.apply("{ports: [{name: extra, port: 82, targetPort: 9002}, " + two + "]}");
        assertThat(service.firstAnswer(82).field("port")).isEqualTo("9002");
        assertThat(service.ports()).hasSize(3).doesNotHaveDuplicates().containsAll(before);
    }

    @Test
    void appProtocolChoosesBetweenRequestsAndBytesForEachPort() throws IOException {
        LabelledService service = new LabelledService(one, "mixed")
                .apply(
                        "{ports: [{name: a, port: 80, targetPort: http, appProtocol: http}, {name: b, port: 81, targetPort: raw, appProtocol: tcp}]}");
        App app = withoutHosts(one, "mixed")
                .withEnv("PORTS", "9001,8080")
                .editContainer(container -> container
                        .getPorts()
                        .add(new ContainerPortBuilder()
                                .withName("raw")
                                .withContainerPort(9001)
                                .build()))
                .create();

        try (Socket silent = service.awaitEndpoints(wakeline).firstConnection(81)) {
            Cluster.await("a connection that says nothing to wake it")
                    .until(() -> app.revision().getInteger("inFlight") == 1);
            silent.getOutputStream().write("GET /raw HTTP/1.0\r\n\r\n".getBytes(US_ASCII));
            assertThat(new String(silent.getInputStream().readAllBytes(), US_ASCII))
                    .contains("port=9001", "path=/raw", "host=null");
        }
        assertThat(service.firstAnswer(80).field("port")).isEqualTo("8080");
        try (Socket http = service.firstConnection(80)) {
            http.getOutputStream().write("?\r\n\r\n".getBytes(US_ASCII));
            assertThat(new String(http.getInputStream().readAllBytes(), US_ASCII))
                    .contains("Wakeline-Outcome: bad-request");
        }
    }

    @Test
    void aBusyPodOutlastsSleepAfterUntilItSaysThatItIsIdle() {
        App app = wakeline.app("worker")
                .with("busy-path", "/status/200")
                .with("sleep-after", "1s")
                .with("window", "1s")
                .create();
        assertThat(app.get("/").status()).isEqualTo(200);

        Cluster.await("the check")
                .until(() -> app.revision().getString("reason").matches(".*busy for ([3-9]|\\d\\d)s.*"));
        assertThat(app.replicas()).isEqualTo(1);

        app.annotate("busy-path", "/status/204");
        app.awaitReplicas(0);
    }

    @Test
    void fiftyClientsOfASleepingPostgresAllSucceedFromOneStart() {
        Cluster.apply(other, POSTGRES);
        LabelledService service = new LabelledService(other, "db")
                .apply("{ports: [{port: 5432, targetPort: postgres, appProtocol: postgresql}]}");
        String address = Cluster.service(other, "db", 5432).root().getHost();
        service.awaitEndpoints(wakeline).awaitRouted();
        App db = wakeline.app(other, "db");
        Cluster.await("it to be known")
                .ignoreException(AssertionError.class)
                .until(() -> !db.revision().isEmpty());
        assertThat(db.revision().getString("state"))
                .as("listing the interceptors woke nothing")
                .isEqualTo("asleep");

        String answers = Command.run("sh", "-c", FIFTY_CLIENTS, "sh", address).orFail();

        List<String> starts = answers.lines().toList();
        assertThat(starts).hasSize(50).containsOnly(starts.get(0));
        assertThat(starts.get(0)).matches("\\d{4}-.*");
        Cluster.await("its sleep").until(() -> db.events().stream().anyMatch(event -> event.startsWith("Sleeping")));
    }

    @Test
    void aTargetPortThatNoContainerHasIsReported() {
        wakeline.app("typo").create();
        awaitProblem(new LabelledService(one, "typo").apply("{ports: [{port: 80, targetPort: htp}]}"), "'htp'");
    }

    @Test
    void aSelectorIsRefusedAndSoIsWhatItLeavesBehind() {
        App app = wakeline.app("old").withReplicas(1).withProbe().create();
        LabelledService service =
                new LabelledService(one, "old").apply("{selector: {app: old}, ports: [{port: 80, targetPort: http}]}");
        awaitProblem(service, "has a selector");
        assertThat(service.firstAnswer(80).status()).isEqualTo(200);
        assertThat(service.slices()).isEmpty();

        // Kubernetes stops updating the addresses that it wrote for the selector, and never deletes them.
        service.apply(LabelledService.ONE_PORT).awaitEndpoints(wakeline);
        String remedy = "kubectl delete endpoints/old endpointslice/";
        awaitProblem(service, remedy);
        Cluster.await("the remedy to work").untilAsserted(() -> {
            List<String> told = wakeline.problems().stream()
                    .filter(problem -> problem.contains(remedy))
                    .toList();
            told.forEach(problem ->
                    Command.run(problem.substring(problem.indexOf(remedy)).split(" ")));
            assertThat(told).isEmpty();
        });

        app.annotate("sleep-after", "1s");
        Cluster.await("sleep").until(() -> app.pods().isEmpty());
        app.annotate("sleep-after", "5m");
        for (int i = 0; i < 10; i++) {
            assertThat(Cluster.service(one, "old", 80).get("/").status()).isEqualTo(200);
        }
    }

    @Test
    void aDeletedServicesPortIsClosedAndNotGivenAgain() {
        wakeline.app("gone").create();
        LabelledService gone =
                new LabelledService(one, "gone").apply(LabelledService.ONE_PORT).awaitEndpoints(wakeline);
        int port = gone.ports().get(0);
        HttpEndpoint stale = Cluster.endpoint(wakeline.somePods().get(0), port);
        assertThat(stale.get("/").field("namespace")).isEqualTo(one);

        gone.delete();
        Cluster.await("the slice to go").until(() -> gone.slices().isEmpty());
        LabelledService next = new LabelledService(other, "next").apply(LabelledService.ONE_PORT);
        assertThat(next.awaitEndpoints(wakeline).ports()).hasSize(1).doesNotContain(port);
        assertThat(gone.apply(LabelledService.ONE_PORT).awaitEndpoints(wakeline).ports())
                .hasSize(1)
                .doesNotContain(port);

        // The connection from before is still open, and a new one is refused.
        assertThat(stale.send("GET", "gone", "/")
                        .handle((answer, failure) -> answer == null ? "closed" : answer.outcome())
                        .join())
                .isIn("no-route", "closed");
        if (Cluster.ROUTED) {
            assertThatThrownBy(() -> new Socket(stale.root().getHost(), port).close())
                    .isInstanceOf(ConnectException.class);
        }
    }

    @Test
    void removingAServicesLabelRemovesItsSlice() {
        LabelledService service = new LabelledService(one, "orphan")
                .apply(LabelledService.ONE_PORT)
                .awaitEndpoints(wakeline);
        awaitProblem(service, "no labelled Deployment");
        assertThat(service.firstAnswer(80).outcome()).isEqualTo("no-route");

        Cluster.kubectl("label", "service/orphan", "wakeline.io/enabled-", "--namespace", one)
                .orFail();
        Cluster.await("the slice to go").until(() -> service.slices().isEmpty());
    }

    @Test
    void traefikWakesAppsThroughIngresses() throws IOException {
        App byHost = wakeline.app("blog").withProbe().create();
        new LabelledService(other, "wiki").apply(LabelledService.ONE_PORT).awaitEndpoints(wakeline);
        App byService = withoutHosts(other, "wiki").withProbe().create();

        try (Traefik traefik = new Traefik(wakeline.home(), other)) {
            traefik.route(wakeline.home(), byHost.host(), Installation.NAME);
            traefik.route(other, "wiki.example.test", "wiki");

            Map.of(byHost.host(), byHost, "wiki.example.test", byService).forEach((host, app) -> {
                assertThat(app.replicas()).isZero();
                TimedResponse answer = traefik.firstRouted(host);
                assertThat(answer.status()).isEqualTo(200);
                assertThat(answer.field("pod")).startsWith(app.name() + "-");
                assertThat(answer.field("host")).isEqualTo(host);
                assertThat(answer.field("bytes")).isEqualTo("5");
                assertThat(answer.headers().firstValue("Server-Timing").orElse(""))
                        .startsWith("wakeline-hold");
            });
        }
    }

    @Test
    void traefikWakesAnAppThroughAnHttpRoute() throws IOException {
        new LabelledService(one, "forum").apply(LabelledService.ONE_PORT).awaitEndpoints(wakeline);
        App app = withoutHosts(one, "forum").create();

        try (Traefik traefik = new Traefik(one)) {
            traefik.httpRoute(one, "forum.example.test", "forum", 80);
            assertThat(app.replicas()).isZero();

            TimedResponse answer = traefik.firstRouted("forum.example.test");
            assertThat(answer.status()).isEqualTo(200);
            assertThat(answer.field("pod")).startsWith("forum-");
            assertThat(answer.field("host")).isEqualTo("forum.example.test");
            assertThat(answer.field("bytes")).isEqualTo("5");
        }
    }

    @Test
    void aDualStackServiceWakesItsAppOverIpv6AndServesBothFamilies() {
        Assumptions.assumeTrue(
                wakeline.somePods().get(0).getStatus().getPodIPs().size() == 2, "needs dual stack");
        LabelledService service = new LabelledService(one, "dual")
                .apply("{ipFamilyPolicy: RequireDualStack, ports: [{port: 80, targetPort: http}]}")
                .awaitEndpoints(wakeline);
        App app = withoutHosts(one, "dual").create();
        assertThat(app.replicas()).isZero();

        String pod = service.firstAnswer(80, IpFamily.IPv6).field("pod");

        assertThat(pod).startsWith("dual-");
        assertThat(service.firstAnswer(80, IpFamily.IPv4).field("pod")).isEqualTo(pod);
    }

    @Test
    void anotherPodWakesAnAppByItsServicesName() {
        new LabelledService(one, "named").apply(LabelledService.ONE_PORT).awaitEndpoints(wakeline);
        App app = withoutHosts(one, "named").create();
        assertThat(app.replicas()).isZero();
        String fullName = "named." + one + ".svc.cluster.local";

        // It is refused until kube-proxy has the Service's endpoints.
        Cluster.apply(one, """
                apiVersion: v1
                kind: Pod
                metadata: {name: caller}
                spec:
                  restartPolicy: Never
                  containers:
                    - name: caller
                      image: %s
                      command: [sh, -c, 'until wget -qO- http://named; do sleep 1; done; wget -qO- http://%s']
                      resources: {requests: {cpu: 10m}}
                """.formatted(System.getProperty("app.image"), fullName));

        Cluster.await("both answers")
                .untilAsserted(() -> assertThat(Cluster.kubectl("logs", "caller", "--namespace", one)
                                .output())
                        .contains("pod=named-", "host=named\n", "host=" + fullName)
                        .doesNotContain("HTTP/1.1 "));
    }

    @Test
    void theFirstNamespaceKeepsAHostUntilItLetsGo() {
        App older = wakeline.app(other, "older").create();
        App first = wakeline.app(one, "first").with("hosts", "shop.shared.test").create();
        assertThat(wakeline.traffic().get("shop.shared.test", "/").field("namespace"))
                .isEqualTo(one);

        older.annotate("hosts", "shop.shared.test");
        Cluster.await("the conflict").untilAsserted(() -> {
            assertThat(older.events()).anyMatch(event -> event.startsWith("RouteConflict: ") && event.contains(one));
            assertThat(wakeline.problems()).anyMatch(problem -> problem.startsWith(other + "/older: the host shop"));
        });
        wakeline.interceptors()
                .forEach(interceptor -> assertThat(
                                interceptor.get("shop.shared.test", "/").field("namespace"))
                        .isEqualTo(one));
        assertThat(first.events()).noneMatch(event -> event.startsWith("RouteConflict"));

        first.annotate("hosts", first.host());
        Cluster.await("the host to pass on")
                .until(() -> wakeline.traffic()
                        .get("shop.shared.test", "/")
                        .field("namespace")
                        .equals(other));
    }

    @Test
    void aHostOutsideTheAllowedPatternsIsRefusedAndTheRestServe() {
        String foreign = "bank." + other + ".test";
        App app = wakeline.app("greedy");
        app.with("hosts", app.host() + "," + foreign + ",*").create();

        Cluster.await("two Events")
                .untilAsserted(() -> assertThat(app.events())
                        .filteredOn(event -> event.contains("is not allowed here"))
                        .hasSize(2));
        assertThat(wakeline.traffic().get(foreign, "/").outcome()).isEqualTo("no-route");
        assertThat(app.get("/").status()).isEqualTo(200);
    }
}
