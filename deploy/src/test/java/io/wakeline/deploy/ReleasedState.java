package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * Has the release write its four ConfigMaps, and later shows by what Wakeline does that it still knows all that was in
 * them. Each fact is one that could not be worked out again from the cluster.
 */
final class ReleasedState {
    private static final String CONTESTED = "contested.test";

    private final Installation wakeline;
    private final String history;
    private final App pair;
    private final App parked;
    private final App older;
    private final App younger;
    private final App good;
    private final App failed;
    private final App job;
    private final LabelledService kept;
    private List<Integer> keptPorts;
    private List<Integer> freedPorts;

    /** Before the install. Learning takes hours, so the release is given a history, which it writes anew as it stops. */
    ReleasedState(Installation wakeline) {
        this.wakeline = wakeline;
        pair = wakeline.app("pair").withReplicas(2).with("sleep-after", "1s").with("window", "1s");
        parked = wakeline.app("parked");
        older = wakeline.app("older");
        younger = wakeline.app(wakeline.namespaces().get(1), "younger").with("hosts", CONTESTED);
        good = wakeline.app("shop-v1").with("app", "shop").with("hosts", "shop.test");
        failed = wakeline.app("shop-v2")
                .with("app", "shop")
                .with("hosts", "shop.test")
                .with("progress-deadline", "3s")
                .listeningAfter(Duration.ofHours(1));
        job = wakeline.app("job").with("sleep-after", "auto");
        kept = new LabelledService(older.namespace(), older.name());

        JsonObject traffic = JsonObject.of(
                "lastRequest", System.currentTimeMillis(), "start", 500, "gaps", Collections.nCopies(8, 1_800_000));
        history = JsonObject.of("version", 1, "apps", JsonObject.of(job.namespace() + "/job", traffic))
                .encodePrettily();
        Cluster.API
                .resource(new ConfigMapBuilder()
                        .withNewMetadata()
                        .withNamespace(wakeline.home())
                        .withName(Installation.NAME + "-history")
                        .addToLabels("wakeline.io/installation", Installation.NAME)
                        .endMetadata()
                        .addToData("state.json", history)
                        .build())
                .create();
    }

    /** While only the release runs. */
    void store() {
        List.of(older, parked, pair, good, job).forEach(App::create);
        assertThat(job.get("/").status()).isEqualTo(200);
        assertThat(wakeline.traffic().get("shop.test", "/").status()).isEqualTo(200);
        failed.create();
        storeClaims();
        storePorts();
        pair.awaitReplicas(0);
        awaitStored("rollouts", "\"failed\":{\"shop-v2");
        Cluster.await("the failed revision's pod to go")
                .until(() -> failed.pods().isEmpty());
        storeHistory();
    }

    private void storeHistory() {
        Cluster.API.resource(wakeline.leader()).delete();
        Cluster.await("the stopping leader to write the history")
                .until(() -> !wakeline.stored("history").equals(history));
        wakeline.awaitReady();
    }

    /** The younger Deployment asks first. Its rival's Event is deleted, as the API server does after an hour. */
    private void storeClaims() {
        younger.create();
        awaitStored("register", younger.namespace() + " " + CONTESTED);
        older.annotate("hosts", CONTESTED);
        Cluster.await("the conflict's Event").until(this::conflictIsTold);
        awaitStored("register", "\"told\"");
        Cluster.kubectl("delete", "events", "--field-selector=reason=RouteConflict", "--namespace", older.namespace())
                .orFail();
    }

    private void storePorts() {
        keptPorts =
                kept.apply(LabelledService.ONE_PORT).awaitEndpoints(wakeline).ports();
        LabelledService gone = new LabelledService(parked.namespace(), parked.name());
        freedPorts =
                gone.apply(LabelledService.ONE_PORT).awaitEndpoints(wakeline).ports();
        gone.delete();
        Cluster.await("its slice to go").until(() -> gone.slices().isEmpty());
    }

    /** Each interceptor reads the state for itself, whichever build has written it last. */
    void assertAllRouteByIt() {
        for (HttpEndpoint interceptor : wakeline.interceptors()) {
            assertThat(interceptor.get(CONTESTED, "/").field("namespace")).isEqualTo(younger.namespace());
            assertThat(interceptor.get("shop.test", "/").field("pod")).startsWith(good.name());
        }
    }

    /** Once no interceptor of the release is left. It ends with an uninstall, since that is what uses the sizes. */
    void assertOpened() {
        assertThat(wakeline.problems()).singleElement().asString().contains(older.name(), CONTESTED);
        assertAllRouteByIt();
        assertThat(conflictIsTold()).as("told again").isFalse();
        assertThat(failed.revision().getMap()).containsEntry("state", "failed").containsEntry("weight", 0);

        Cluster.await("what was learned")
                .untilAsserted(
                        () -> assertThat(job.revision().getString("reason")).contains("called every 30 min"));

        assertThat(kept.awaitEndpoints(wakeline).ports()).isEqualTo(keptPorts);
        LabelledService next = new LabelledService(job.namespace(), job.name());
        assertThat(next.apply(LabelledService.ONE_PORT).awaitEndpoints(wakeline).ports())
                .isNotEmpty()
                .doesNotContainAnyElementsOf(freedPorts);

        wakeline.uninstall();
        assertThat(pair.replicas()).as("the size first seen").isEqualTo(2);
        assertThat(parked.replicas()).as("a zero that was not Wakeline's").isZero();
    }

    private boolean conflictIsTold() {
        return older.events().stream().anyMatch(event -> event.startsWith("RouteConflict"));
    }

    private void awaitStored(String document, String text) {
        Cluster.await("the " + document)
                .untilAsserted(() -> assertThat(wakeline.stored(document)).contains(text));
    }
}
