package io.wakeline.platform.kubernetes.probe;

import static io.wakeline.platform.kubernetes.view.YamlObjects.RUNNING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.Vertx;
import io.wakeline.app.Instance.Phase;
import io.wakeline.platform.kubernetes.view.PodView;
import io.wakeline.platform.kubernetes.view.YamlObjects;
import io.wakeline.probe.Prober;
import io.wakeline.time.Scheduler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The test's thread is the scheduler, and a pause ends when the test takes the next turn. */
class PodReadinessTest implements Scheduler {
    private static final Vertx VERTX = Vertx.vertx();
    private static final Prober PROBER = new Prober();
    private static final String READY = "conditions: [{type: Ready, status: 'True'}], ";

    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Queue<Runnable> paused = new ArrayDeque<>();
    private final PodReadiness readiness = new PodReadiness(PROBER, () -> 0, this);
    private final Set<String> healthy = ConcurrentHashMap.newKeySet();
    private final List<String> asked = new CopyOnWriteArrayList<>();
    private final int port = VERTX.createHttpServer()
            .requestHandler(request -> {
                asked.add(request.path());
                request.response()
                        .setStatusCode(healthy.contains(request.path()) ? 200 : 503)
                        .end();
            })
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
    private boolean waiting = true;
    private int changes;
    private int hurries;
    private final PodReadiness.Callbacks callbacks =
            new PodReadiness.Callbacks(() -> waiting, () -> changes++, () -> hurries++);

    @AfterAll
    static void stop() {
        VERTX.close().await();
    }

    @Test
    void aPodServesOnceEveryProbePassesAndStopsWhenOneFails() {
        PodView pod = pod("startupProbe: " + http("/started") + ", readinessProbe: " + http("/ready"), "", RUNNING);
        healthy.add("/ready");
        assertThat(afterATurn(pod)).isEqualTo(Phase.STARTING);
        assertThat(hurries).isZero();

        healthy.add("/started");
        assertThat(afterATurn(pod)).isEqualTo(Phase.EARLY);
        assertThat(hurries).as("the held requests go first").isZero();
        assertThat(afterATurn(pod)).isEqualTo(Phase.EARLY);
        assertThat(hurries).isOne();

        healthy.remove("/ready");
        assertThat(afterATurn(pod)).isEqualTo(Phase.STARTING);
        assertThat(changes).isEqualTo(2);
    }

    @Test
    void nothingIsProbedUntilARequestWaits() {
        PodView pod = probed("", RUNNING);
        waiting = false;
        assertThat(afterATurn(pod)).isEqualTo(Phase.STARTING);
        assertThat(asked).isEmpty();

        waiting = true;
        assertThat(afterATurn(pod)).isEqualTo(Phase.EARLY);
    }

    @Test
    void withEarlyReadyOffOnlyTheKubeletDecides() {
        assertThat(readiness.phase(probed("", RUNNING), port, false, false, callbacks))
                .isEqualTo(Phase.STARTING);
        assertThat(tasks).isEmpty();
        assertThat(readiness.phase(probed(READY, RUNNING), port, false, false, callbacks))
                .isEqualTo(Phase.READY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{exec: {command: [ok]}}", "{tcpSocket: {port: PORT}, initialDelaySeconds: 2000000000}"})
    void whatOnlyTheKubeletCanTellIsHurriedOnceThePortIsOpen(String probe) {
        PodView pod = pod("readinessProbe: " + probe.replace("PORT", Integer.toString(port)), "", RUNNING);

        assertThat(afterATurn(pod)).isEqualTo(Phase.STARTING);
        assertThat(hurries).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{exec: {command: [ok]}}", "{tcpSocket: {port: PORT}}"})
    void aPortThatHasAcceptedIsLeftAlone(String probe) throws IOException {
        try (ServerSocketChannel database =
                ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            int its = database.socket().getLocalPort();
            PodView pod = pod("readinessProbe: " + probe.replace("PORT", Integer.toString(its)), "", RUNNING);
            readiness.phase(pod, its, true, false, callbacks);
            for (int i = 0; i < 5; i++) {
                turn();
            }

            database.accept().close();
            database.configureBlocking(false);
            assertThat(database.accept()).isNull();
            assertThat(hurries).isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"state: {terminated: {exitCode: 1}}", "restartCount: 1, " + RUNNING})
    void aContainerThatCrashedLosesItsPassAtOnce(String container) {
        assertThat(afterATurn(probed("", RUNNING))).isEqualTo(Phase.EARLY);

        assertThat(phase(probed("", container))).isEqualTo(Phase.STARTING);
    }

    @Test
    void aPodThatLostReadinessMustPassAgain() {
        afterATurn(probed("", RUNNING));
        assertThat(phase(probed(READY, RUNNING))).isEqualTo(Phase.READY);

        assertThat(phase(probed("", RUNNING))).isEqualTo(Phase.STARTING);
    }

    @Test
    void aReadyPodWithNoProbeMustAcceptFirstUnlessItWasThereBefore() throws IOException {
        PodView pod = pod("image: api", READY, RUNNING);
        try (Socket closed = new Socket()) {
            closed.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            readiness.phase(pod, closed.getLocalPort(), true, false, callbacks);
            turn();
            assertThat(readiness.phase(pod, closed.getLocalPort(), true, false, callbacks))
                    .isEqualTo(Phase.STARTING);

            readiness.forget(pod.uid());
            assertThat(readiness.phase(pod, closed.getLocalPort(), true, true, callbacks))
                    .isEqualTo(Phase.READY);
        }
        assertThat(afterATurn(pod)).isEqualTo(Phase.READY);
    }

    @Test
    void aForgottenPodIsProbedNoMore() {
        PodView pod = probed("", RUNNING);
        afterATurn(pod);

        readiness.forget(pod.uid());
        for (int waiting = paused.size(); waiting > 0; waiting--) {
            paused.remove().run();
        }

        assertThat(paused).isEmpty();
        assertThat(hurries).isZero();
        assertThat(asked).hasSize(1);
    }

    private String http(String path) {
        return "{httpGet: {port: " + port + ", path: " + path + "}, timeoutSeconds: 30}";
    }

    private PodView probed(String conditions, String container) {
        healthy.add("/ready");
        return pod("readinessProbe: " + http("/ready"), conditions, container);
    }

    private static PodView pod(String probes, String conditions, String container) {
        return YamlObjects.pod(
                "containers: [{name: app, " + probes + "}]",
                conditions + "podIP: 127.0.0.1, containerStatuses: [{name: app, " + container + "}]");
    }

    private Phase phase(PodView pod) {
        return readiness.phase(pod, port, true, false, callbacks);
    }

    private Phase afterATurn(PodView pod) {
        phase(pod);
        turn();
        return phase(pod);
    }

    /** Ends every pause, and runs until the next begins. */
    private void turn() {
        tasks.addAll(paused);
        paused.clear();
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofMinutes(1))
                .until(() -> {
                    while (!tasks.isEmpty()) {
                        tasks.remove().run();
                    }
                    return !paused.isEmpty();
                });
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
    }

    @Override
    public void after(Duration delay, Runnable task) {
        paused.add(task);
    }
}
