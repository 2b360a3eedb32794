package io.wakeline.tools.check;

import static io.wakeline.tools.check.Charts.deployment;
import static io.wakeline.tools.check.Charts.object;
import static io.wakeline.tools.check.Charts.options;
import static io.wakeline.tools.check.Charts.service;
import static io.wakeline.tools.check.Charts.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnvironmentCheckTest {
    private static final String WEB = deployment("web");
    private static final String INTERNAL = service("web", "");
    private static final String ENTRY = service("web", "type: NodePort");
    private static final String INGRESS =
            object("Ingress", "shop", "defaultBackend: {service: {name: web, port: {number: 80}}}");

    @TempDir
    Path folder;

    @Test
    void aChartWithNothingOfWakelinesInItIsDescribed() throws Exception {
        ManifestCheck check = Charts.check(folder, options(true), Files.readString(Charts.SHOP));

        assertThat(check.report())
                .startsWith("Environment shop, if it had the label (needs the chart's environments.enabled)\n")
                .contains("""
                        Members, which sleep and wake together
                          Deployment web  2 replicas  HorizontalPodAutoscaler web sizes it while awake
                          StatefulSet db  1 replica

                        Left alone
                          Service db-hl  it is headless

                        Jobs that wake it
                          CronJob report  0 3 * * *

                        Entries, which are taken over
                          Service web  80 HTTP  to web; an entry by Ingress shop

                        Internal Services, which get Wakeline's endpoints while they have no pods
                          Service db  5432 bytes  to db
                        """)
                .contains(
                        "Service shop/db-hl: it does not get",
                        "finds no address",
                        "NetworkPolicy shop/db: no policy lets")
                .endsWith(
                        "1 environment, 2 members, 0 labelled Deployments, 0 labelled Services, 2 warnings, 0 mistakes\n");
    }

    @Test
    void withoutTheFlagOrALabelThereIsOnlyAHint() throws Exception {
        assertThat(Charts.check(folder, options(false), WEB, ENTRY).report().lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("--environment"),
                        line -> assertThat(line)
                                .isEqualTo("0 labelled Deployments, 0 labelled Services, 0 warnings, 0 mistakes"));
        assertThat(Charts.check(folder, options(false), ENTRY).report()).doesNotContain("--environment");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            shop  | "true" | wakeline.io/sleep-after: 1h  | 0 | sleep-after 1h
            shop  | "true" | wakeline.io/timeout: 20s     | 0 | progress-deadline 10s (default)
            shop  | "true" | wakeline.io/max-scale: "3"   | 0 | Namespace shop: wakeline.io/max-scale: has no effect on an environment
            shop  | "true" | wakeline.io/needs: web       | 0 | has no effect on a Namespace; put it on a member
            shop  | "true" | wakeline.io/sleep-afer: 1h   | 1 | did you mean 'sleep-after'?
            shop  | "true" | wakeline.io/max-held: 5      | 1 | this is a number; write "5"
            shop  | true   |                              | 1 | :1: Namespace shop: wakeline.io/enabled: Kubernetes takes only text
            shop  | "yes"  |                              | 1 | 'yes' does nothing
            other | "true" |                              | 0 | Namespace other: it has no workloads
            """)
    void aLabelledNamespaceIsAnEnvironmentWithItsAnnotationsAsSettings(
            String name, String label, String annotation, int mistakes, String expected) throws Exception {
        String metadata =
                name + ", labels: {wakeline.io/enabled: " + label + "}, annotations: {" + text(annotation) + "}";
        ManifestCheck check = Charts.check(folder, options(false), object("Namespace", metadata, ""), WEB, ENTRY);

        assertThat(words(check)).contains(expected);
        assertThat(check.mistakes()).hasSize(mistakes);
    }

    @Test
    void annotationsNeedNoLabelInAnEnvironmentOnly() throws Exception {
        String namespace = object("Namespace", "shop, annotations: {wakeline.io/sleep-after: 1h}", "");
        String web = deployment("web, annotations: {wakeline.io/needs: db}");

        assertThat(report(namespace, web, deployment("db"), ENTRY))
                .contains("sleep-after 1h\n", "Deployment web 2 replicas needs: db\n", "0 warnings, 0 mistakes");
        assertThat(Charts.check(folder, options(false), namespace, web).mistakes())
                .hasSize(2)
                .allMatch(one -> one.contains("does nothing without the label"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Ingress   | a | rules: [{http: {paths: [{backend: {service: {name: web, port: {name: http}}}}]}}] | an entry by Ingress a
            Ingress   | a | defaultBackend: {service: {name: web, port: {number: 80}}} | an entry by Ingress a
            HTTPRoute | a | rules: [{backendRefs: [{name: web, port: 80}]}]            | an entry by HTTPRoute a
            GRPCRoute | a | rules: [{backendRefs: [{name: web, port: 80}]}]            | an entry by GRPCRoute a
            HTTPRoute | a | rules: [{backendRefs: [{name: web, kind: Bucket}]}]        | no Ingress, HTTPRoute, GRPCRoute, LoadBalancer or NodePort leads
            HTTPRoute | a, namespace: edge | rules: [{backendRefs: [{name: web}]}]     | no Ingress, HTTPRoute, GRPCRoute, LoadBalancer or NodePort leads
            HTTPRoute | a, namespace: edge | rules: [{backendRefs: [{name: web, namespace: shop}]}] | HTTPRoute edge/a: it makes the Service shop/web an entry only once
            HTTPRoute | a, namespace: edge | rules: [{backendRefs: [{name: web, namespace: shop}]}]}, status: {parents: [{conditions: [{type: ResolvedRefs, status: "True"}]}] | an entry by HTTPRoute edge/a
            IngressRoute   | a | routes: [{services: [{name: web, port: 80}]}]         | IngressRoute shop/a: Wakeline does not read this kind
            Route          | a | to: {kind: Service, name: web}                        | label the Service wakeline.io/enabled=true
            TCPRoute       | a | rules: [{backendRefs: [{name: web}]}]                 | TCPRoute shop/a: Wakeline does not read this kind
            VirtualService | a | gateways: [edge], http: [{route: [{destination: {host: web.shop.svc.cluster.local}}]}] | its traffic to the Service web
            VirtualService | a | http: [{route: [{destination: {host: web}}]}]         | 1 warning,
            """)
    void whatLeadsToAServiceDecidesWhetherItIsAnEntry(String kind, String metadata, String spec, String expected)
            throws Exception {
        assertThat(report(WEB, INTERNAL, object(kind, metadata, spec))).contains(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            web | type: LoadBalancer | Service web 80 HTTP to web; an entry by type LoadBalancer
            web | type: NodePort     | Service web 80 HTTP to web; an entry by type NodePort
            web, labels: {wakeline.io/enabled: "true"}  | | an entry by its label
            web, labels: {wakeline.io/enabled: "false"} | type: NodePort | Service web its label is "false"
            web | clusterIP: None    | because it is headless: a connection by this name wakes nothing
            web | type: NodePort, externalTrafficPolicy: Local | cannot be taken over, because its traffic policy is Local
            web | internalTrafficPolicy: Local                 | its traffic policy is Local
            web | type: LoadBalancer, externalTrafficPolicy: Local | an entry by type LoadBalancer
            """)
    void soDoesTheServiceItself(String metadata, String spec, String expected) throws Exception {
        assertThat(report(WEB, service(metadata, text(spec)))).contains(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            api | selector: {chart: shop}, ports: [{port: 80}]                 | Service all 80 bytes to api, web
            api, labels: {wakeline.io/enabled: "false"} | selector: {chart: shop}, ports: [{port: 80}] | it also selects the Deployment api, which does not sleep
            api, labels: {wakeline.io/enabled: "false"} | type: NodePort, selector: {chart: shop}, ports: [{port: 80}] | cannot be taken over, because it also selects
            api | selector: {app: api}, ports: [{port: 53, protocol: UDP}]     | its port 53 is not TCP: a connection to it wakes nothing
            api | selector: {app: api}, ports: [{name: a, port: 53, protocol: UDP}, {name: b, port: 53}] | 53 left out, 53 bytes
            api | type: NodePort, selector: {app: api}, ports: [{name: a, port: 53, protocol: UDP}, {name: b, port: 53}] | cannot be taken over, because its port 53
            api | selector: {app: api, role: primary}, ports: [{port: 80}]     | it selects by labels that are in no pod template
            api | selector: {app: api}, ports: [{port: 80, targetPort: admin}] | no container has a port that it targets
            api | type: NodePort, selector: {app: api}, ports: [{name: a, port: 80}, {name: b, port: 81, targetPort: admin}] | cannot be taken over, because no pod template has a port named admin
            api | type: NodePort, selector: {app: api, wakeline.io/intercepted-by: wakeline}, ports: [{port: 80}] | to api; an entry by type NodePort; taken over already
            """)
    void andWhatItSelects(String api, String spec, String expected) throws Exception {
        assertThat(report(WEB, deployment(api), object("Service", "all", spec))).contains(expected, "0 mistakes");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            name: a                      |            |                                         | bytes
            name: http                   |            |                                         | HTTP
            name: grpc-api               |            |                                         | HTTP
            name: https                  |            |                                         | bytes
            name: a, appProtocol: http   |            |                                         | HTTP
            name: http, appProtocol: tcp |            |                                         | bytes
            name: a                      | name: web  |                                         | HTTP
            name: a                      |            | readinessProbe: {httpGet: {port: main}} | HTTP
            name: http                   |            | readinessProbe: {httpGet: {port: 8080, scheme: HTTPS}} | bytes
            """)
    void aRoutedPortThatIsPassedAsBytesGetsAWarning(String port, String containerPort, String probe, String carries)
            throws Exception {
        String web = WEB.replace("name: app,", "name: app, " + (probe == null ? "" : probe + ","))
                .replace("name: main", Objects.toString(containerPort, "name: main"));
        String report = report(web, INTERNAL.replace("name: http", port), INGRESS);

        assertThat(report).contains("Service web 80 " + carries);
        assertThat(report.contains("the Ingress shop uses its port 80, which is passed on as bytes"))
                .isEqualTo(carries.equals("bytes"));
    }

    @Test
    void theAnnotationEndsThatWarningAndAPortWithNoRouteHasNone() throws Exception {
        String annotated = deployment("web, annotations: {wakeline.io/protocol: http1}");

        assertThat(report(annotated, INTERNAL.replace("http", "a"), INGRESS)).contains("80 HTTP", "0 warnings");
        assertThat(report(WEB, INTERNAL.replace("8080}", "8080}, {name: db, port: 81}"), INGRESS))
                .contains("80 HTTP, 81 bytes", "0 warnings");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            name: api   | name: api, labels: {wakeline.io/enabled: "false"} | Deployment api its label is "false"
            name: api   | name: api, labels: {wakeline.io/enabled: "true"}  | Deployment api it has the label, so it is an app of its own
            name: api   | name: api, ownerReferences: [{apiVersion: a.io/v1, kind: Db, name: main, controller: true}] | Deployment api the Db main owns it, and would undo a sleep
            name: api   | name: api, annotations: {wakeline.io/hosts: a.test} | has no effect on a member
            name: api   | name: api, annotations: {wakeline.io/needs: db}     | there is no app 'db' here
            replicas: 2 | replicas: 0   | Deployment api 0 replicas stays at zero
            replicas: 2 | replicas: two | spec.replicas: 'two' is not what Kubernetes expects
            containers: | hostNetwork: true, containers: | their calls count as from outside
            """)
    void eachWorkloadIsAMemberOrSaysWhyNot(String plain, String changed, String expected) throws Exception {
        assertThat(report(WEB, ENTRY, deployment("api").replace(plain, changed)))
                .contains(expected);
    }

    @Test
    void membersThatAreAllAtZeroAreAsleep() throws Exception {
        assertThat(report(WEB.replace("replicas: 2", "replicas: 0")))
                .contains("counts as asleep")
                .doesNotContain("stays at zero");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ScaledObject | scaleTargetRef: {name: web} | 1 | Deployment web KEDA scales it
            DaemonSet    |                             | 0 | DaemonSet a a DaemonSet cannot be scaled
            Pod          |                             | 0 | Pod a no workload owns it
            Rollout      |                             | 0 | Rollout a it would sleep with --kinds rollouts.argoproj.io
            Job          |                             | 0 | Job a while it runs
            Job          | template: {metadata: {labels: {wakeline.io/enabled: "false"}}} | 0 | Job a its pods' label is "false"
            CronJob      | schedule: "*/5 * * * *"     | 1 | it runs at least every 5m and sleep-after is 5m
            CronJob      | schedule: "*/10 * * * *"    | 0 | CronJob a */10 * * * *
            CronJob      | schedule: "* * * * *", suspend: true | 0 | (suspended)
            CronJob      | schedule: "* * * * *", jobTemplate: {spec: {template: {metadata: {labels: {wakeline.io/enabled: "false"}}}}} | 0 | do not wake it
            """)
    void otherObjectsAreNamedForWhatTheyDo(String kind, String spec, int warnings, String expected) throws Exception {
        assertThat(report(WEB, object(kind, "a", text(spec)))).contains(expected, ", " + warnings + " warning");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            * * * * *        | PT1M
            */7 * * * *      | PT7M
            0,5,10 * * * *   | PT50M
            1-59/2 * * * ?   | PT2M
            3/4 * * * *      | PT4M
            * 8-17 * * *     | PT14H1M
            @hourly          | PT1H
            @every 1m30s     | PT1M30S
            * * * * 1-5      |
            */0 * * * *      |
            soon             |
            """)
    void aScheduleHasALongestGapIfItRunsEveryDay(String schedule, Duration gap) {
        assertThat(CronSchedule.longestGap(schedule)).isEqualTo(Optional.ofNullable(gap));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            volumeClaimTemplates: [{}], persistentVolumeClaimRetentionPolicy: {whenScaled: Delete},  | /data | a sleep would delete its volumes
            volumeClaimTemplates: [{}], persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}, | /data | 0 warnings
            | /var/lib/mysql | it keeps /var/lib/mysql in an emptyDir
            | /tmp           | 0 warnings
            """)
    void dataThatASleepLosesGetsAWarning(String spec, String path, String expected) throws Exception {
        String db = deployment("db")
                .replace("Deployment", "StatefulSet")
                .replace("replicas: 2,", text(spec))
                .replace(
                        "containers: [{",
                        "volumes: [{name: v, emptyDir: {}}], containers: [{volumeMounts: [{name: v, mountPath: " + path
                                + "}], ");

        assertThat(report(WEB, ENTRY, db, service("db", "").replace("http", "sql")))
                .contains(expected);
    }

    @Test
    void aListedKindIsAMemberAsFarAsAFileCanTell() throws Exception {
        String rollout = WEB.replace("apps/v1, kind: Deployment", "argoproj.io/v1alpha1, kind: Rollout");
        CheckOptions options = options(true, "rollouts.argoproj.io", "proxies.example.com");

        assertThat(words(Charts.check(folder, options, rollout, ENTRY, object("Proxy", "a", ""))))
                .contains("Rollout web 2 replicas", "Proxy a size unknown", "Service web 80 HTTP to web")
                .contains("Rollout shop/web: only the cluster knows whether it has a /scale with a selector; ")
                .contains("which Services lead to it", "2 warnings, 0 mistakes");
    }

    @Test
    void aLabelledObjectOfAnotherKindNeedsToBeListed() throws Exception {
        String rollout = object(
                "Rollout", "a, labels: {wakeline.io/enabled: 'true'}, annotations: {wakeline.io/hosts: a.test}", "");

        assertThat(words(Charts.check(folder, options(false), rollout))).contains("that --kinds lists", "1 warning,");
        assertThat(words(Charts.check(folder, options(false, "rollouts.argoproj.io"), rollout)))
                .contains("1 labelled Rollout", "0 mistakes");
    }

    @Test
    void aUsersTextIsPrintedSafely() throws Exception {
        assertThat(report(WEB, object("Pod", "\"a\\e[2J\"", ""))).contains("Pod a\\u001b[2J");
    }

    @Test
    @Tag("slow")
    void noMissingOrMisshapenFieldCrashesTheCheck() throws Exception {
        List<String> lines = Files.readAllLines(Charts.SHOP);
        for (int i = 0; i < lines.size(); i++) {
            for (String change : List.of("$1x: 1", "$1$2:", "$1$2: x", "$1$2: [[]]", "$1$2: [{}]", "$1$2: {}")) {
                List<String> changed = new ArrayList<>(lines);
                int indent = lines.get(i).replaceFirst("\\w.*", "").length();
                changed.set(i, lines.get(i).replaceFirst("^([ -]*)(\\w+):.*", change));
                while (i + 1 < changed.size() && changed.get(i + 1).startsWith(" ".repeat(indent + 1))) {
                    changed.remove(i + 1);
                }
                assertThatCode(() -> report(String.join("\n", changed)))
                        .as("line %d as %s", i + 1, change)
                        .doesNotThrowAnyException();
            }
        }
    }

    private static String text(String cell) {
        return Objects.toString(cell, "");
    }

    private String report(String... objects) throws Exception {
        return words(Charts.check(folder, options(true), objects));
    }

    @Test
    void aMisspeltKindIsNotLeftOutInSilence() throws Exception {
        assertThat(report(WEB, deployment("api").replace("Deployment", "DEPLOYMENT")))
                .contains("apps/v1 has no such kind", "1 mistake");
    }
}
