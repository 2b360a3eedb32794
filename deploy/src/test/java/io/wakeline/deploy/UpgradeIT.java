package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * {@code helm upgrade} from the released chart and image, under load. The rolling update is stopped at its first new
 * pod, so that each build is seen to lead the other.
 */
@Tag("alone")
class UpgradeIT {
    @RegisterExtension
    static final Installation wakeline =
            new Installation().released().notInstalled().withNamespaces(2).set("peerSecret.existingSecret", "");

    private final App steady = wakeline.app("steady");
    private final App capped = wakeline.app("capped").with("max-concurrency", "1");
    private final App sleeper =
            wakeline.app("sleeper").with("sleep-after", "1s").with("window", "1s");
    private final App late = wakeline.app("late").listeningAfter(Duration.ofSeconds(15));

    @Test
    void aRollingUpgradeLosesNoRequestAndNoStoredState() {
        ReleasedState state = new ReleasedState(wakeline);
        wakeline.install();
        List.of(steady, capped, sleeper, late).forEach(App::create);
        LabelledService own = new LabelledService(steady.namespace(), steady.name());
        assertThat(own.apply(LabelledService.ONE_PORT)
                        .awaitEndpoints(wakeline)
                        .firstAnswer(80)
                        .status())
                .isEqualTo(200);
        state.store();

        underLoad(() -> {
            // Kubernetes sends traffic to a pod that is Ready, and goes on with the update once it is also available.
            setMinReadySeconds(590);
            wakeline.upgradeReusingValues();
            awaitInterceptors(2, 1);
            assertWorkTogether(pods(true), pods(false).get(0));
            state.assertAllRouteByIt();
        });
        underLoad(() -> {
            replaceTheReleasedPods();
            awaitInterceptors(2, 1);
            assertWorkTogether(pods(false), pods(true).get(0));
            state.assertAllRouteByIt();
        });
        underLoad(() -> {
            setMinReadySeconds(0);
            wakeline.awaitReady();
            awaitInterceptors(0, 2);
        });

        state.assertOpened();
    }

    /** Through the chart's Service and a labelled one. */
    private void underLoad(Runnable step) {
        List<HttpEndpoint> services =
                List.of(wakeline.service(), Cluster.service(steady.namespace(), steady.name(), 80));
        LoadGenerator load = LoadGenerator.start(4, services, steady.host(), "/slow/50");
        try (load) {
            Cluster.await("the load").until(() -> load.served() > 0);
            step.run();
            long served = load.served();
            Cluster.await("the load to go on").until(() -> load.served() > served);
        }
        assertThat(load.failures()).isEmpty();
    }

    /** The new pod alone is left to lead. One request is held and one is running in the pods that stop. */
    private void replaceTheReleasedPods() {
        List<Pod> stopping = pods(true);
        CompletableFuture<TimedResponse> running = post(stopping.get(0), sleeper, "/slow/15000");
        awaitCount(sleeper, "inFlight");
        CompletableFuture<TimedResponse> held = post(stopping.get(1), late, "/");
        awaitCount(late, "held");

        stopping.forEach(pod -> Cluster.API.resource(pod).delete());

        assertThat(List.of(running, held)).as("still open at the stop").noneMatch(CompletableFuture::isDone);
        assertThat(running.join().status()).isEqualTo(200);
        assertThat(held.join().status()).isEqualTo(200);
    }

    private void assertWorkTogether(List<Pod> leading, Pod follower) {
        Pod leader = wakeline.leader();
        assertThat(names(leading)).contains(leader.getMetadata().getName());

        // The follower wakes it, only its counts keep it up, and it sleeps only once the follower has drained it.
        sleeper.awaitReplicas(0);
        assertThat(post(follower, sleeper, "/slow/4000").join().status()).isEqualTo(200);
        sleeper.awaitReplicas(0);

        JsonObject activity = Cluster.endpoint(follower, 9090)
                .get("/api/v1/activity?app=" + sleeper.name())
                .json();
        assertThat(activity.getInteger("wakes")).as("the leader's %s", activity).isPositive();

        assertThat(post(follower, capped, "/").join().status()).isEqualTo(200);
        // While a loan takes over 500 ms, as a fresh JVM's may, each interceptor applies the cap alone.
        Cluster.await("two requests to take turns under max-concurrency 1").until(() -> takeTurns(leader, follower));
    }

    private boolean takeTurns(Pod one, Pod other) {
        CompletableFuture<TimedResponse> first = post(one, capped, "/slow/2000");
        CompletableFuture<TimedResponse> second = post(other, capped, "/slow/2000");
        List<TimedResponse> both = List.of(first.join(), second.join());
        assertThat(both).extracting(TimedResponse::status).containsOnly(200);
        return both.stream().allMatch(answer -> answer.field("beside").equals("0"));
    }

    /** Until just these run, and each of them says that all are healthy. */
    private static void awaitInterceptors(int released, int current) {
        Cluster.await(released + " released and " + current + " current interceptors")
                .untilAsserted(() -> {
                    assertThat(pods(true)).hasSize(released);
                    assertThat(pods(false)).hasSize(current);
                    List<Pod> all = wakeline.pods();
                    for (Pod pod : all) {
                        assertThat(Installation.status(pod).getJsonArray("interceptors").stream()
                                        .map(JsonObject.class::cast))
                                .allMatch(one -> one.getString("state").equals("healthy"))
                                .extracting(one -> one.getString("name"))
                                .hasSameElementsAs(names(all));
                    }
                });
    }

    private static void awaitCount(App app, String count) {
        Cluster.await(app.name() + "'s " + count).until(() -> app.revision().getInteger(count) == 1);
    }

    private static CompletableFuture<TimedResponse> post(Pod interceptor, App app, String path) {
        return Cluster.endpoint(interceptor, 8080).send("POST", app.host(), path);
    }

    private static List<Pod> pods(boolean released) {
        return wakeline.pods().stream()
                .filter(pod ->
                        pod.getSpec().getContainers().get(0).getImage().equals(ReleasedBuild.image()) == released)
                .toList();
    }

    private static List<String> names(List<Pod> pods) {
        return pods.stream().map(pod -> pod.getMetadata().getName()).toList();
    }

    private static void setMinReadySeconds(int seconds) {
        Cluster.kubectl(
                        "patch",
                        "deployment/" + Installation.NAME,
                        "--namespace",
                        wakeline.home(),
                        "--patch={\"spec\": {\"minReadySeconds\": " + seconds + "}}")
                .orFail();
    }
}
