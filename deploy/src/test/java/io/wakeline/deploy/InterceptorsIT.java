package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Three interceptors, of which one dies, hangs, is cut off or restarts. */
class InterceptorsIT {
    @RegisterExtension
    static final Installation wakeline = new Installation().set("replicaCount", 3);

    /** With -Dcluster.thorough=true, each fault hits both the leader and a follower. */
    static Stream<String> faults() {
        return Cluster.THOROUGH
                ? Stream.of("kill", "freeze", "cut").flatMap(fault -> Stream.of(fault + "-leader", fault + "-follower"))
                : Stream.of("freeze-follower", "cut-leader");
    }

    @ParameterizedTest
    @MethodSource("faults")
    void theOthersGoOnWakingAndRaisingAndNothingIsLoweredOnMissingCounts(String fault) throws Exception {
        Pod leader = wakeline.leader();
        Pod victim = fault.endsWith("leader") ? leader : without(leader).get(0);
        List<Pod> others = without(victim);
        List<HttpEndpoint> healthy =
                others.stream().map(pod -> Cluster.endpoint(pod, 8080)).toList();
        App busy = wakeline.app("busy-" + fault)
                .with("target", "4")
                .with("max-scale", "2")
                .create();
        App asleep = wakeline.app("asleep-" + fault).create();
        App quiet = wakeline.app("quiet-" + fault)
                .with("sleep-after", "1s")
                .with("window", "1s")
                .create();
        Cluster.endpoint(victim, 8080).send("POST", quiet.host(), "/slow/100000");
        Cluster.await("the long request").until(() -> quiet.revision().getInteger("inFlight") == 1);
        LoadGenerator steady = LoadGenerator.start(2, healthy, busy.host(), "/slow/200");
        try (steady) {
            Cluster.await("steady load").until(() -> steady.served() > 10);
            assertThat(busy.replicas()).isEqualTo(1);

            try (AutoCloseable mend = strike(fault, victim, others)) {
                long struck = System.nanoTime();
                LoadGenerator surge = LoadGenerator.start(18, healthy, busy.host(), "/slow/200");
                try (surge) {
                    busy.awaitReplicas(2);
                    System.out.printf(
                            "%s: raised %d ms after the load step%n", fault, (System.nanoTime() - struck) / 1_000_000);
                    assertThat(healthy.get(0).get(asleep.host(), "/").status()).isEqualTo(200);
                }
                assertThat(surge.failures()).isEmpty();
                if (!fault.startsWith("kill")) {
                    awaitSkipped(victim, others.get(1));
                    Cluster.await("the app to stay up")
                            .during(Duration.ofSeconds(4))
                            .atMost(Duration.ofSeconds(8))
                            .until(() -> quiet.replicas() == 1);
                }

                Cluster.API.resource(victim).withGracePeriod(0).delete();
                quiet.awaitReplicas(0);
            }
        } finally {
            Stream.of(busy, asleep, quiet)
                    .forEach(app -> Cluster.API.resource(app.deployment()).delete());
        }
        assertThat(steady.failures()).isEmpty();
        Cluster.await("three interceptors").until(() -> wakeline.pods().size() == 3);
    }

    private static AutoCloseable strike(String fault, Pod victim, List<Pod> others) {
        if (fault.startsWith("cut")) {
            return NodeFaults.cut(victim, others);
        }
        NodeFaults.signal(fault.startsWith("kill") ? "KILL" : "STOP", victim);
        return () -> {};
    }

    private static void awaitSkipped(Pod victim, Pod witness) {
        Cluster.await("the silence to show")
                .until(() -> Installation.status(witness).getJsonArray("interceptors").stream()
                        .map(JsonObject.class::cast)
                        .anyMatch(one -> one.getString("name")
                                        .equals(victim.getMetadata().getName())
                                && one.getString("state").equals("skipped")));
    }

    private static List<Pod> without(Pod pod) {
        return wakeline.pods().stream()
                .filter(other ->
                        !other.getMetadata().getUid().equals(pod.getMetadata().getUid()))
                .toList();
    }

    @Test
    void aRollingRestartFailsNoRequestHeldOrRunning() {
        App busy = wakeline.app("rolled").create();
        App late = wakeline.app("late").listeningAfter(Duration.ofSeconds(25)).create();
        App quiet = wakeline.app("lingering")
                .with("sleep-after", "1s")
                .with("window", "1s")
                .create();
        LoadGenerator load = LoadGenerator.start(6, List.of(wakeline.service()), busy.host(), "/slow/50");
        try (load) {
            CompletableFuture<TimedResponse> running = wakeline.traffic().send("POST", quiet.host(), "/slow/25000");
            Cluster.await("the long request").until(() -> quiet.revision().getInteger("inFlight") == 1);
            String pod = quiet.pods().get(0).getMetadata().getName();
            List<CompletableFuture<TimedResponse>> held = wakeline.interceptors().stream()
                    .map(one -> one.send("POST", late.host(), "/"))
                    .toList();
            AuditLog audit = wakeline.audit();

            wakeline.restart();

            assertThat(held)
                    .allSatisfy(answer -> assertThat(answer.join().status()).isEqualTo(200));
            assertThat(running.join().field("pod")).isEqualTo(pod);
            assertThat(audit.writesTo("deployments/scale"))
                    .filteredOn(write -> write.name().equals(quiet.name()))
                    .allMatch(write -> write.received().isAfter(running.join().answered()));
        }
        assertThat(load.failures()).isEmpty();
        quiet.awaitReplicas(0);
    }

    @Test
    void aHundredColdRequestsMakeAHandfulOfWritesAndNoneLowers() {
        App app = wakeline.app("cold").withProbe().create();
        List<HttpEndpoint> all = wakeline.interceptors();
        AuditLog audit = wakeline.audit();

        List<CompletableFuture<TimedResponse>> answers = IntStream.range(0, 100)
                .mapToObj(i -> all.get(i % 3).send("POST", app.host(), "/"))
                .toList();

        assertThat(answers)
                .allSatisfy(answer -> assertThat(answer.join().status()).isEqualTo(200));
        List<AuditLog.Write> writes = audit.writesTo("deployments/scale").stream()
                .filter(write -> write.name().equals("cold"))
                .toList();
        System.out.println("100 cold requests: scale writes answered "
                + writes.stream().map(AuditLog.Write::code).toList());
        assertThat(writes)
                .hasSizeBetween(1, 9)
                .filteredOn(write -> write.code() == 200)
                .hasSize(1);
        assertThat(app.replicas()).isEqualTo(1);
    }

    /** The scaler decides once a second, so pauses from just under one second to just over two meet its decision at every step. */
    @Test
    void requestsThatRaceTheSleepAreAllServed() {
        List<App> apps = IntStream.range(0, Cluster.THOROUGH ? 10 : 3)
                .mapToObj(i -> wakeline.app("racer" + i)
                        .with("sleep-after", "1s")
                        .with("window", "1s")
                        .create())
                .toList();
        List<HttpEndpoint> all = wakeline.interceptors();
        Set<String> pods = ConcurrentHashMap.newKeySet();
        Random random = new Random(1);
        List<CompletableFuture<List<Integer>>> runs = new ArrayList<>();
        for (App app : apps) {
            CompletableFuture<List<Integer>> run = CompletableFuture.completedFuture(new ArrayList<>());
            for (int i = 0; i < 20; i++) {
                HttpEndpoint through = all.get(random.nextInt(3));
                Executor pause = CompletableFuture.delayedExecutor(
                        i == 10 ? 5000 : 950 + random.nextInt(600), TimeUnit.MILLISECONDS);
                run = run.thenComposeAsync(
                        statuses -> through.send("POST", app.host(), "/").thenApply(answer -> {
                            statuses.add(answer.status());
                            pods.add(answer.status() == 200 ? answer.field("pod") : "");
                            return statuses;
                        }),
                        pause);
            }
            runs.add(run);
        }

        assertThat(runs.stream().flatMap(run -> run.join().stream()))
                .hasSize(20 * apps.size())
                .containsOnly(200);
        System.out.println(
                20 * apps.size() + " racing requests: " + (pods.size() - apps.size()) + " came after a sleep");
        assertThat(pods).hasSizeGreaterThan(apps.size());
    }

    @Test
    void theCapHoldsAcrossInterceptorsAndTwoCallsThroughOneUseBothInstances() {
        App app = wakeline.app("capped")
                .with("max-concurrency", "1")
                .with("min-scale", "2")
                .withProbe()
                .create();
        Cluster.await("two instances").until(() -> app.revision().getInteger("ready") == 2);
        // A lender that is starved of CPU, as it can be beside other tests, leaves each interceptor to apply the cap
        // alone.
        List<TimedResponse> calls;
        long silences;
        int triesLeft = 3;
        do {
            silences = lenderSilences();
            calls = twoSlowCallsAndAThirdElsewhere(app);
        } while (lenderSilences() > silences && --triesLeft > 0);

        assertThat(calls.get(0).field("pod")).isNotEqualTo(calls.get(1).field("pod"));
        assertThat(calls.get(2).answered()).isAfter(calls.get(0).sent().plusSeconds(6));
    }

    private static List<TimedResponse> twoSlowCallsAndAThirdElsewhere(App app) {
        List<HttpEndpoint> all = wakeline.interceptors();
        Cluster.await("none to run").until(() -> app.revision().getInteger("inFlight") == 0);
        CompletableFuture<TimedResponse> first = all.get(0).send("POST", app.host(), "/slow/6000");
        CompletableFuture<TimedResponse> second = all.get(0).send("POST", app.host(), "/slow/6000");
        Cluster.await("both to run").until(() -> app.revision().getInteger("inFlight") == 2);
        CompletableFuture<TimedResponse> third = all.get(1).send("POST", app.host(), "/");
        return List.of(first.join(), second.join(), third.join());
    }

    private static long lenderSilences() {
        return wakeline.pods().stream()
                .map(Pod::getMetadata)
                .flatMap(pod -> Cluster.kubectl("logs", pod.getName(), "--namespace", pod.getNamespace())
                        .orFail()
                        .lines())
                .filter(line -> line.contains("lends no slots"))
                .count();
    }
}
