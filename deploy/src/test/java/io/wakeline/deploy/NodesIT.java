package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One interceptor on each of two nodes, of which the second is cut off. */
@Tag("alone")
class NodesIT {
    private static final JsonObject FIRST_NODE_FIRST_AND_ONE_ON_EACH = new JsonObject("""
            {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "preference": {
               "matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "NotIn", "values": ["second"]}]}}]},
             "podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{
               "topologyKey": "kubernetes.io/hostname",
               "labelSelector": {"matchLabels": {"wakeline.io/installation": "wakeline"}}}]}}
            """);

    @RegisterExtension
    @Order(1)
    static final SecondNode second = new SecondNode();

    @RegisterExtension
    @Order(2)
    static final Installation wakeline = new Installation()
            .set("replicaCount", 1)
            .set("tolerations", SecondNode.TOLERATIONS)
            .set("affinity", FIRST_NODE_FIRST_AND_ONE_ON_EACH);

    /** Only now, so that every run begins with the leader on the first node. */
    @BeforeAll
    static void addAnInterceptor() {
        wakeline.leader();
        Cluster.kubectl("scale", "deployment/" + Installation.NAME, "--replicas=2", "--namespace", wakeline.home())
                .orFail();
    }

    /** The role of the interceptor that is cut off. */
    static Stream<String> roles() {
        return Cluster.THOROUGH ? Stream.of("follower", "leader") : Stream.of("follower");
    }

    @ParameterizedTest
    @MethodSource("roles")
    void theFirstServesAndWakesAndLowersNothingUntilTheSecondIsBack(String role) throws Exception {
        leadFromSecondNode(role.equals("leader"));
        Pod near = interceptor(false);
        Pod far = interceptor(true);
        HttpEndpoint first = Cluster.endpoint(near, 8080);
        App busy = wakeline.app("busy-" + role).create();
        App asleep = wakeline.app("asleep-" + role).create();
        App quiet = wakeline.app("quiet-" + role).with("window", "1s").create();

        LoadGenerator load = LoadGenerator.start(2, List.of(first), busy.host(), "/slow/100");
        try (load) {
            assertThat(Cluster.endpoint(far, 8080).get(quiet.host(), "/").status())
                    .isEqualTo(200);
            Cluster.await("load").until(() -> load.served() > 0);
            // Otherwise the second's last report may have the request in it, which is a reason of its own to stay up.
            Cluster.await("the request's end to be known")
                    .until(() -> quiet.revision().getString("reason").startsWith("idle for"));

            try (AutoCloseable mend = second.cut()) {
                long before = load.served();
                assertThat(first.get(asleep.host(), "/").status()).isEqualTo(200);
                Cluster.await("the silence to show")
                        .until(() -> stateOf(far, near).equals("skipped"));
                quiet.annotate("sleep-after", "1s");
                // If the leader was cut off, this comes only once its Lease has run out.
                Cluster.await("the reason")
                        .untilAsserted(() -> assertThat(Installation.status(near)
                                        .getJsonArray("revisions")
                                        .encode())
                                .contains("the counts of " + far.getMetadata().getName() + " are missing"));
                Cluster.await("the app to stay up")
                        .during(Duration.ofSeconds(4))
                        .atMost(Duration.ofSeconds(8))
                        .until(() -> quiet.replicas() == 1);

                assertThat(load.served()).isGreaterThan(before + 10);
            }

            quiet.awaitReplicas(0);
            Cluster.await("the second to answer").until(() -> stateOf(far, near).equals("healthy"));
            Cluster.await("the old pod to go").until(() -> quiet.pods().isEmpty());
            assertThat(Cluster.endpoint(far, 8080).get(quiet.host(), "/").status())
                    .isEqualTo(200);
        }
        assertThat(load.failures()).isEmpty();
    }

    @Test
    void aLostNodeLeavesServicesAndStopsKeepingAppsAwake() throws Exception {
        Assumptions.assumeTrue(Cluster.THOROUGH, "waits for 30 s of unreadiness");
        leadFromSecondNode(false);
        App app = wakeline.app("lost").with("window", "1s").create();
        LabelledService service = new LabelledService(app.namespace(), app.name())
                .apply(LabelledService.ONE_PORT)
                .awaitEndpoints(wakeline);
        assertThat(service.firstAnswer(80).status()).isEqualTo(200);

        try (AutoCloseable mend = second.cut()) {
            second.markLost();
            assertThat(wakeline.pods()).hasSize(1);
            service.awaitEndpoints(wakeline);
            app.annotate("sleep-after", "1s");
            app.awaitReplicas(0);
        }

        Pod far = interceptor(true);
        service.awaitEndpoints(wakeline);
        assertThat(Cluster.endpoint(far, 8080).get(app.host(), "/").status()).isEqualTo(200);
    }

    private static void leadFromSecondNode(boolean wanted) {
        interceptor(wanted);
        Pod leader = wakeline.leader();
        if (SecondNode.runs(leader) != wanted) {
            Cluster.API.resource(leader).delete();
            Cluster.await("the other to lead").until(() -> SecondNode.runs(wakeline.leader()) == wanted);
        }
        interceptor(!wanted);
    }

    /** The interceptor of one node, once it is ready. */
    private static Pod interceptor(boolean onSecondNode) {
        return Cluster.await("an interceptor on each node")
                .until(
                        () -> wakeline.pods().stream()
                                .filter(pod -> SecondNode.runs(pod) == onSecondNode)
                                .toList(),
                        pods -> pods.size() == 1)
                .get(0);
    }

    private static String stateOf(Pod interceptor, Pod witness) {
        return Installation.status(witness).getJsonArray("interceptors").stream()
                .map(JsonObject.class::cast)
                .filter(one ->
                        one.getString("name").equals(interceptor.getMetadata().getName()))
                .map(one -> one.getString("state"))
                .findFirst()
                .orElse("unknown");
    }
}
