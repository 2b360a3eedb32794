package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Services that have a selector, and workloads that others scale or own. Each test has a namespace. */
@Execution(ExecutionMode.CONCURRENT)
class TakeoverIT {
    @RegisterExtension
    static final Installation wakeline = new Installation()
            .withNamespaces(4)
            .set("environments.enabled", true)
            .set("kinds", List.of(FakeOperator.KIND))
            .set("replicaCount", 1)
            .set("defaults.window", "1s")
            .set("defaults.sleep-after", "3s")
            .notInstalled();

    private static FakeOperator operator;

    @BeforeAll
    static void install() {
        FakeOperator.installDefinition();
        Traefik.installGatewayApi();
        operator = new FakeOperator(wakeline);
        wakeline.install();
    }

    @AfterAll
    static void stopTheOperator() {
        if (operator != null) {
            operator.close();
        }
    }

    private static Environment namespace(int index) {
        return new Environment(wakeline, wakeline.namespaces().get(index));
    }

    @Test
    void aLabelledServiceKeepsItsAffinityPortsAndFamiliesAndIsGivenBack() {
        Environment plain = namespace(0);
        App app = wakeline.app(plain.namespace(), "shop")
                .with("min-scale", "2")
                .withEnv("PORTS", "8080,8081")
                .withReplicas(2)
                .create();
        LabelledService service = new LabelledService(plain.namespace(), "shop")
                .apply(
                        "{selector: {app: shop}, sessionAffinity: ClientIP, ipFamilyPolicy: PreferDualStack, ports:"
                                + " [{name: http, port: 80, targetPort: http}, {name: http-admin, port: 81, targetPort: 8081}]}");
        plain.awaitTakenOver("shop");
        Cluster.await("both pods").until(() -> app.revision().getInteger("ready") == 2);
        awaitOnlyWakeline(service);

        Set<String> pods = IntStream.range(0, 10)
                .mapToObj(i -> service.firstAnswer(80).field("pod"))
                .collect(Collectors.toSet());
        assertThat(pods).hasSize(1);
        assertThat(service.firstAnswer(81).field("port")).isEqualTo("8081");

        app.annotate("min-scale", "0");
        app.awaitReplicas(0);
        boolean dualStack = wakeline.somePods().get(0).getStatus().getPodIPs().size() == 2;
        TimedResponse woken = dualStack ? service.firstAnswer(80, IpFamily.IPv6) : service.firstAnswer(80);
        assertThat(woken.field("pod")).startsWith("shop-").isNotIn(pods);

        app.awaitReplicas(0);
        plain.kubectl("label", "deployment/shop", "service/shop", "wakeline.io/enabled-")
                .orFail();
        app.awaitReplicas(2);
        Cluster.await("the slices to go").until(() -> service.slices().isEmpty());
        assertThat(plain.selector("shop")).isEqualTo(Map.of("app", "shop"));
        assertThat(service.firstAnswer(80).status()).isEqualTo(200);
    }

    /** kube-proxy's rules name each endpoint. */
    private static void awaitOnlyWakeline(LabelledService service) {
        Assumptions.assumeTrue(Cluster.ROUTED, "needs the node's rules");
        Pattern toPod = Pattern.compile(service.namespace() + "/" + service.name() + "\\S* -> \\S+:808");
        Cluster.await("kube-proxy to drop the pods")
                .until(() -> !toPod.matcher(
                                Command.run("iptables-save", "-t", "nat").orFail())
                        .find());
    }

    /** With no metrics, an HPA still keeps its target at its minimum. */
    @Test
    void aMemberReturnsToTheSizeThatItsHpaGaveItWhenAGatewayWakesIt() throws IOException {
        Environment environment = namespace(1);
        App web = wakeline.app(environment.namespace(), "web")
                .unlabelled()
                .withReplicas(1)
                .submit();
        environment
                .kubectl("expose", "deployment/web", "--port=80", "--target-port=http")
                .orFail();
        environment.kubectl("autoscale", "deployment/web", "--min=2", "--max=4").orFail();
        web.awaitReplicas(2);

        try (Traefik traefik = new Traefik(environment.namespace())) {
            traefik.httpRoute(environment.namespace(), "web.test", "web", 80);
            environment.label();
            environment.awaitAsleep();
            environment
                    .kubectl("patch", "hpa/web", "--patch={\"spec\": {\"minReplicas\": 3}}")
                    .orFail();

            assertThat(traefik.firstRouted("web.test").field("host")).isEqualTo("web.test");
            Cluster.await("the HPA")
                    .until(() -> traefik.firstRouted("web.test").status() == 200 && web.replicas() == 3);
            environment.awaitZero();
            assertThat(traefik.firstRouted("web.test").status()).isEqualTo(200);
            assertThat(web.replicas()).isEqualTo(3);
        }
    }

    @Test
    void aListedKindIsAMemberAndWhatAnotherKindOwnsIsLeftAlone() {
        Environment environment = namespace(2);
        FakeOperator.createStore(environment.namespace(), "store", "{}", 1);
        LabelledService service = new LabelledService(environment.namespace(), "store")
                .apply("{selector: {app: store}, ports: [{port: 80, targetPort: http}]}");
        ConfigMap owner = Cluster.API
                .configMaps()
                .inNamespace(environment.namespace())
                .resource(new ConfigMapBuilder()
                        .withNewMetadata()
                        .withName("unlisted")
                        .endMetadata()
                        .build())
                .create();
        App owned = wakeline.app(environment.namespace(), "owned")
                .unlabelled()
                .withReplicas(1)
                .edit(deployment -> deployment.addOwnerReference(owner).setController(true))
                .edit(deployment -> deployment.getSpec().setPaused(true))
                .submit();
        environment.label();

        sleepsAndWakes(environment, service);

        assertThat(owned.replicas()).isEqualTo(1);
        Cluster.await("the report")
                .untilAsserted(() ->
                        assertThat(owned.events()).anyMatch(event -> event.contains("the ConfigMap unlisted owns it")));
    }

    @Test
    void aListedKindIsAnApp() {
        Environment plain = namespace(3);
        FakeOperator.createStore(plain.namespace(), "store", "{wakeline.io/enabled: 'true'}", 1);

        sleepsAndWakes(
                plain,
                new LabelledService(plain.namespace(), "store")
                        .apply("{selector: {app: store}, ports: [{port: 80, targetPort: http}]}"));
    }

    private static void sleepsAndWakes(Environment where, LabelledService service) {
        Cluster.await("the Store to sleep")
                .until(() -> where.kubectl("get", "store/store", "--output=jsonpath={.spec.instances}")
                        .orFail()
                        .equals("0"));
        Cluster.await("its pod to go")
                .until(() -> Cluster.pods(where.namespace(), "app", "store").isEmpty());
        awaitOnlyWakeline(service);

        assertThat(service.firstAnswer(80).field("pod")).startsWith("store-");
    }
}
