package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls and watches that go wrong on their way to the API server. */
@Execution(ExecutionMode.CONCURRENT)
class ApiFaultsIT {
    @RegisterExtension
    @Order(2)
    static final Installation wakeline = new Installation().withNamespaces(4).set("replicaCount", 1);

    @RegisterExtension
    @Order(1)
    static final ApiFaultProxy apiProxy = new ApiFaultProxy(wakeline);

    /** Each has a namespace, and so watches, of its own. */
    enum WatchFault {
        CLOSED,
        EXPIRED,
        STALLED
    }

    @ParameterizedTest
    @ValueSource(strings = {"500", "429", "reset", "silence"})
    void aSingleRequestIsServedAlthoughScaleCallsFailForFiveSeconds(String how) {
        App app = wakeline.app("fails-" + how).create();
        List<Instant> attempts = new CopyOnWriteArrayList<>();
        apiProxy.onScale(app, (request, body, forward) -> {
            attempts.add(Instant.now());
            if (Instant.now().isAfter(attempts.get(0).plusSeconds(5))) {
                forward.send();
            } else if (how.equals("reset")) {
                request.connection().close();
            } else if (!how.equals("silence")) {
                request.response().setStatusCode(Integer.parseInt(how)).end("not now");
            }
        });

        TimedResponse answer = wakeline.traffic().send("POST", app.host(), "/").join();

        assertThat(answer.status()).isEqualTo(200);
        assertThat(answer.portOpened()).isAfter(attempts.get(0).plusSeconds(5));
        assertThat(attempts).as("retried, without a busy loop").hasSizeBetween(2, 80);
        assertThat(app.replicas()).isEqualTo(1);
    }

    @Test
    void aWakeThatArrivesAfterTheScalerWroteFiveChangesNothing() {
        App app = wakeline.app("late")
                .with("activation-scale", "5")
                .with("max-scale", "5")
                .create();
        List<ApiFaultProxy.Forward> wakes = new CopyOnWriteArrayList<>();
        apiProxy.onScale(app, (request, body, forward) -> {
            if (body.startsWith("[")) {
                wakes.add(forward);
            } else {
                forward.send();
            }
        });

        assertThat(app.get("/").status()).isEqualTo(200);
        app.awaitReplicas(5);
        long generation = app.deployment().getMetadata().getGeneration();

        assertThat(wakes)
                .isNotEmpty()
                .allSatisfy(wake -> assertThat(wake.send().await()).isEqualTo(422));
        assertThat(app.deployment().getMetadata().getGeneration()).isEqualTo(generation);
    }

    @ParameterizedTest
    @EnumSource(WatchFault.class)
    void aHeldRequestIsReleasedAlthoughTheWatchesMissItsPod(WatchFault fault) {
        String namespace =
                wakeline.namespaces().get(1 + List.of(WatchFault.values()).indexOf(fault));
        App app = wakeline.app(namespace, "unseen")
                .withProbe()
                .listeningAfter(Duration.ofSeconds(2))
                .create();
        List<ApiFaultProxy.Watch> watches =
                Cluster.await("two watches").until(() -> apiProxy.watches(namespace), open -> open.size() == 2);
        watches.forEach(ApiFaultProxy.Watch::stall);

        CompletableFuture<TimedResponse> held = wakeline.traffic().send("POST", app.host(), "/");
        Cluster.await("a pod").until(() -> !app.pods().isEmpty());
        watches.forEach(
                switch (fault) {
                    case CLOSED -> ApiFaultProxy.Watch::close;
                    case EXPIRED -> ApiFaultProxy.Watch::expire;
                    case STALLED -> ApiFaultProxy.Watch::stall;
                });

        assertThat(held.join().status()).isEqualTo(200);
        // The bound is 2.5 s and two calls. The rest is for a busy machine, and far below the 200 s that a silent watch
        // gets.
        assertThat(held.join().answered()).isBefore(held.join().portOpened().plusSeconds(20));
        Cluster.await("new watches")
                .untilAsserted(
                        () -> assertThat(apiProxy.watches(namespace)).hasSize(2).doesNotContainAnyElementsOf(watches));
        wakeline.app(namespace, "afterwards").create();
        assertThat(wakeline.problems()).noneMatch(problem -> problem.contains(namespace));
    }
}
