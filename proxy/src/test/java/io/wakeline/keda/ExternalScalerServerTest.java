package io.wakeline.keda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.RevisionUidAndOrder;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.scaler.decide.KedaDemand;
import io.wakeline.scaler.decide.MissingData;
import io.wakeline.scaler.status.Overview;
import io.wakeline.scaler.status.RevisionStatus;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.ScalingMetric;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The service on a real port, called by grpc-java. The test plays the scaler, and moves the clock. */
class ExternalScalerServerTest {
    private static final Vertx VERTX = Vertx.vertx();
    private static final RevisionId API = RevisionId.of("shop", "api", "api-v2");
    private static final Settings SETTINGS = Settings.DEFAULTS.with(Keys.TARGET, Optional.of(10.0));
    private static final String METRIC = "wakeline-concurrency";

    private final AtomicLong clock = new AtomicLong();
    private final AtomicInteger asked = new AtomicInteger();
    private final List<RevisionId> notifiedOthers = new CopyOnWriteArrayList<>();
    private volatile CompletableFuture<Overview> overview = new CompletableFuture<>();
    private volatile boolean holding;
    private final ExternalScalerServer service =
            new ExternalScalerServer(VERTX, this::ask, id -> holding, notifiedOthers::add, clock::get);
    private final InetSocketAddress bound;
    private final Keda keda;

    ExternalScalerServerTest() throws IOException {
        bound = service.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        keda = new Keda(bound.getAddress().getHostAddress(), bound.getPort(), "shop");
        deploy(SETTINGS, 0, WorkloadTraits.Autoscaler.KEDA);
    }

    @AfterEach
    void stop() {
        keda.close();
        service.close().toCompletableFuture().join();
    }

    @AfterAll
    static void stopVertx() {
        VERTX.close().await();
    }

    @Test
    void theSpecIsTheRevisionsOwnMetricAndTargetAndNeedsNoCounts() {
        assertThat(keda.call("GetMetricSpec", keda.ref("api-v2")))
                .isEqualTo("metricSpecs { metricName: \"wakeline-concurrency\" targetSize: 10 targetSizeFloat: 10.0 }");

        deploy(
                Settings.DEFAULTS.with(Keys.METRIC, ScalingMetric.RPS).with(Keys.TARGET, Optional.of(0.5)),
                0,
                WorkloadTraits.Autoscaler.KEDA);

        assertThat(keda.call("GetMetricSpec", keda.ref("api-v2")))
                .isEqualTo("metricSpecs { metricName: \"wakeline-rps\" targetSize: 1 targetSizeFloat: 0.5 }");
        assertThatThrownBy(() -> keda.metrics("api-v2", METRIC))
                .hasMessageContainingAll("NOT_FOUND", "is wakeline-rps, not 'wakeline-concurrency'");
    }

    /** KEDA builds the HPA without a trigger whose spec is an error, and its other triggers then scale in under load. */
    @Test
    void theSpecIsNeverAnErrorAndTheMetricSaysWhatIsWrong() {
        String defaults = "metricSpecs { metricName: \"wakeline-concurrency\" targetSize: 70 targetSizeFloat: 70.0 }";
        assertThat(keda.call("GetMetricSpec", "name: 'api-v2' namespace: 'shop'"))
                .isEqualTo(defaults);

        CompletableFuture<String> missing = specOf("missing");
        pass(Duration.ofSeconds(3));
        assertThat(missing.join()).isEqualTo(defaults);
        assertThatThrownBy(() -> keda.metrics("missing", METRIC)).hasMessageContainingAll("NOT_FOUND", "'missing'");

        deploy(SETTINGS, 0, WorkloadTraits.Autoscaler.WAKELINE);
        assertThat(keda.call("GetMetricSpec", keda.ref("api-v2"))).contains("targetSize: 10 ");
        assertThatThrownBy(() -> keda.metrics("api-v2", METRIC)).hasMessageContaining("FAILED_PRECONDITION");
    }

    @Test
    void theSpecWaitsForADeploymentThatWasAppliedWithItsScaledObject() {
        service.removed(API);
        settle();
        CompletableFuture<String> spec = specOf("api-v2");

        deploy(SETTINGS, 0, WorkloadTraits.Autoscaler.KEDA);

        assertThat(spec.join()).contains("targetSize: 10 ");
    }

    /** Returns once the call is waiting, or has ended. */
    private CompletableFuture<String> specOf(String revision) {
        CompletableFuture<String> spec = CompletableFuture.supplyAsync(
                () -> keda.call("GetMetricSpec", keda.ref(revision)), call -> new Thread(call).start());
        soon().until(() ->
                spec.isDone() || service.waitingSpecs().toCompletableFuture().join() == 1);
        return spec;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # replicas | active | load | missing | IsActive | GetMetrics
            0 | false | 0         | none | false       | ''
            3 | true  | 12.25     | none | true        | metricValue: 13 metricValueFloat: 12.25
            1 | true  | 3.0000001 | none | true        | metricValue: 3 metricValueFloat: 3.0
            0 | false | 0         | now  | UNAVAILABLE | UNAVAILABLE
            3 | false | 0         | now  | UNAVAILABLE | UNAVAILABLE
            3 | true  | 12        | now  | true        | UNAVAILABLE
            3 | true  | 31        | now  | true        | metricValue: 31 metricValueFloat: 31.0
            0 | true  | 1         | now  | true        | metricValue: 1 metricValueFloat: 1.0
            3 | true  | 20        | past | true        | UNAVAILABLE
            3 | true  | 21        | past | true        | metricValue: 21 metricValueFloat: 21.0
            1 | false | 0         | past | false       | ''
            """)
    void whatIsMissingMayRaiseAndNeverLowers(
            int replicas, boolean active, double load, String missing, String isActive, String figures) {
        deploy(SETTINGS, replicas, WorkloadTraits.Autoscaler.KEDA);
        Optional<String> why = Optional.of("the counts of b are missing");
        count(
                0,
                Optional.of(new KedaDemand(
                        active,
                        load,
                        new MissingData(
                                why.filter(any -> missing.equals("now")),
                                why.filter(any -> !missing.equals("none"))))));

        assertThat(orCode(() -> String.valueOf(keda.isActive("api-v2")))).isEqualTo(isActive);
        assertThat(orCode(() -> keda.metrics("api-v2", METRIC))
                        .replace("metricValues { metricName: \"" + METRIC + '"', "")
                        .replace("}", "")
                        .strip())
                .isEqualTo(figures);
    }

    @Test
    void withNoLeaderOnlyARequestThatIsThereGivesAnAnswer() {
        overview = CompletableFuture.failedFuture(new IOException("no answer"));
        assertThatThrownBy(() -> keda.isActive("api-v2"))
                .hasMessageContainingAll("UNAVAILABLE", "shop/api-v2", "cannot be reached");
        count(0, Optional.empty());
        assertThatThrownBy(() -> keda.metrics("api-v2", METRIC)).hasMessageContaining("UNAVAILABLE");

        count(2, Optional.empty());

        assertThat(keda.isActive("api-v2")).isTrue();
        assertThat(keda.metrics("api-v2", METRIC)).contains("metricValue: 2 ");
    }

    @Test
    void aHeldRequestReachesTheStreamAndTheOthersWhileTheLeaderHangsAndIsRepeatedAtZero() {
        Keda.Watch watch = keda.watch("api-v2");
        soon().until(() -> asked.get() == 1);

        holding = true;
        service.requestHeld(API);

        soon().until(() -> watch.heard().size() >= 2 && notifiedOthers.size() >= 2);
        assertThat(watch.heard()).containsOnly(true);
        assertThat(keda.isActive("api-v2")).isTrue();
    }

    @Test
    void anothersWakeNoticeCountsForSleepAfterUnlessFullCountsOverruleIt() {
        count(0, Optional.empty());
        service.requestHeldElsewhere(API);
        settle();
        assertThat(keda.isActive("api-v2")).isTrue();
        assertThat(notifiedOthers).isEmpty();

        pass(Duration.ofMinutes(4));
        assertThat(keda.isActive("api-v2")).isTrue();
        count(false);
        assertThat(keda.isActive("api-v2")).isFalse();

        count(0, Optional.empty());
        pass(Duration.ofMinutes(1));
        assertThatThrownBy(() -> keda.isActive("api-v2")).hasMessageContaining("UNAVAILABLE");
    }

    @Test
    void aStreamGetsTheStateThenChangesAndAHeartbeatAndEndsWithOk() {
        count(false);
        Keda.Watch watch = keda.watch("api-v2");
        soon().until(() -> watch.heard().equals(List.of(false)));
        count(true);
        soon().until(() -> watch.heard().equals(List.of(false, true)));
        pass(Duration.ofSeconds(30));
        soon().until(() -> watch.heard().equals(List.of(false, true, true)));

        count(0, Optional.empty());
        int before = asked.get();
        pass(Duration.ofSeconds(1));
        soon().until(() -> asked.get() > before);
        assertThatThrownBy(() -> keda.isActive("api-v2")).hasMessageContaining("UNAVAILABLE");
        service.close().toCompletableFuture().join();

        assertThat(watch.end().join().getCode()).isEqualTo(Status.Code.OK);
        assertThat(watch.heard()).containsExactly(false, true, true);
    }

    @Test
    void aStreamWaitsForItsDeployment() {
        service.removed(API);
        settle();
        count(true);
        Keda.Watch watch = keda.watch("api-v2");
        soon().until(() -> asked.get() == 1);

        deploy(SETTINGS, 0, WorkloadTraits.Autoscaler.KEDA);

        soon().until(() -> watch.heard().equals(List.of(true)));
    }

    @Test
    void hundredsOfStreamsAndPollsOnOneConnectionShareOneOverview() {
        count(true);
        List<Keda.Watch> watches =
                Stream.generate(() -> keda.watch("api-v2")).limit(300).toList();
        for (int i = 0; i < 100; i++) {
            assertThat(keda.isActive("api-v2")).isTrue();
        }
        soon().until(() -> watches.stream().allMatch(watch -> watch.heard().equals(List.of(true))));
        assertThat(asked).hasValue(1);

        // KEDA cancels them all when it shuts down, or reloads its ScaledObjects.
        watches.subList(1, 300).forEach(watch -> watch.cancel().run());
        soon().until(() -> service.openStreams().toCompletableFuture().join() == 1);
        count(false);
        soon().until(() -> watches.get(0).heard().equals(List.of(true, false)));
    }

    @Test
    void aCallerThatVanishesLeavesNoStream() throws IOException {
        try (ServerSocket relay = new ServerSocket(0, 1, bound.getAddress());
                Keda far = new Keda(bound.getAddress().getHostAddress(), relay.getLocalPort(), "shop")) {
            far.watch("not-there-yet");
            try (Socket in = relay.accept();
                    Socket out = new Socket(bound.getAddress(), bound.getPort())) {
                soon().pollInSameThread().until(() -> {
                    out.getOutputStream()
                            .write(in.getInputStream()
                                    .readNBytes(in.getInputStream().available()));
                    in.getOutputStream()
                            .write(out.getInputStream()
                                    .readNBytes(out.getInputStream().available()));
                    return service.openStreams().toCompletableFuture().join() == 1;
                });
            }
        }
        soon().until(() -> service.openStreams().toCompletableFuture().join() == 0);
    }

    @Test
    void aMistakenTriggerIsToldWhatToChange() {
        assertThatThrownBy(() -> keda.call("IsActive", "name: 'api-v2' namespace: 'shop'"))
                .hasMessageContainingAll("INVALID_ARGUMENT", "'revision'");
        assertThatThrownBy(() -> keda.isActive("api")).hasMessageContainingAll("NOT_FOUND", "'api'", "'shop'");
        assertThatThrownBy(() -> keda.call("IsActive", keda.ref("api-v2").replace("shop", "other")))
                .hasMessageContaining("NOT_FOUND");
        assertThatThrownBy(() -> keda.isActive("a".repeat(254))).hasMessageContainingAll("INVALID_ARGUMENT", "253");
        assertThatThrownBy(() -> keda.isActive("a".repeat(70_000))).hasMessageContaining("RESOURCE_EXHAUSTED");
        assertThat(keda.watch("").end().join().getCode()).isEqualTo(Status.Code.INVALID_ARGUMENT);
        assertThatThrownBy(() -> KedaMessages.target(Buffer.buffer(new byte[] {10, 99})))
                .hasMessageContaining("not a protobuf message");

        deploy(SETTINGS, 0, WorkloadTraits.Autoscaler.WAKELINE);
        assertThatThrownBy(() -> keda.isActive("api-v2"))
                .hasMessageContainingAll("FAILED_PRECONDITION", "wakeline.io/scaler: keda");
    }

    private CompletableFuture<Overview> ask() {
        asked.incrementAndGet();
        return overview;
    }

    private void deploy(Settings settings, int replicas, WorkloadTraits.Autoscaler autoscaler) {
        WorkloadTraits traits = new WorkloadTraits(
                "v1",
                0,
                false,
                autoscaler,
                Optional.empty(),
                Optional.empty(),
                List.of(),
                new RevisionUidAndOrder("", 0),
                Set.of());
        service.changed(
                new Workload(new Revision(API, settings), replicas, 1, List.of(), Optional.empty(), false, traits));
        settle();
    }

    /** What the service is told waits in its event loop's queue, and a call from the socket can overtake it. */
    private void settle() {
        service.openStreams().toCompletableFuture().join();
    }

    private void count(boolean active) {
        count(0, Optional.of(new KedaDemand(active, 0, MissingData.NONE)));
    }

    private void count(int held, Optional<KedaDemand> demand) {
        RevisionStatus status =
                new RevisionStatus(API, RevisionStatus.State.AWAKE, 100, held, 0, 0, OptionalInt.empty(), "", demand);
        overview = CompletableFuture.completedFuture(new Overview(List.of(status), List.of(), demand.isPresent()));
        pass(Duration.ofSeconds(1));
    }

    private void pass(Duration time) {
        clock.addAndGet(time.toNanos());
    }

    private static String orCode(Supplier<String> call) {
        try {
            return call.get();
        } catch (StatusRuntimeException e) {
            return e.getStatus().getCode().name();
        }
    }

    private static ConditionFactory soon() {
        return Awaitility.await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(30));
    }
}
