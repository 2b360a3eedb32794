package io.wakeline.platform.kubernetes.api;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.time.ManualScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A {@link FakeApiServer} on a loopback socket, a manual clock, and the installation {@code system/wakeline}. Register
 * one for each test. The test's thread is the scheduler: {@link #pass} finishes every call that falls due, but watch
 * events arrive in their own time, so wait for those with {@link #await}.
 */
public final class FakeCluster implements AfterEachCallback {
    public static final String ENROLLED = "labels: {wakeline.io/enabled: 'true'}";
    public static final String OURS = "labels: {wakeline.io/installation: wakeline}";

    // All tests share these, because a new client spends about a second learning the model's classes.
    private static final Vertx VERTX =
            Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setUseDaemonThread(true));
    private static final AtomicReference<FakeApiServer> CURRENT = new AtomicReference<>(new FakeApiServer());
    private static final KubernetesClient CLIENT = listenAndConnect();

    public final FakeApiServer server = new FakeApiServer();
    public final ManualScheduler time = new ManualScheduler();
    private final List<ClusterContext> contexts = new ArrayList<>();

    public FakeCluster() {
        CURRENT.set(server);
    }

    private static KubernetesClient listenAndConnect() {
        int port = VERTX.createHttpServer()
                .requestHandler(request -> CURRENT.get().handle(request))
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        Config config = Config.empty();
        config.setMasterUrl("http://127.0.0.1:" + port + "/");
        return new ApiClient(VERTX, config).client();
    }

    /** As the interceptor of this name, which serves these namespaces, or all. */
    public ClusterContext connect(String pod, String... namespaces) {
        InstallationId installation = new InstallationId("system", "wakeline", pod);
        ClusterContext context =
                ClusterContext.of(new SimulatedLink(CLIENT, time), installation, List.of(namespaces), time, time);
        contexts.add(context);
        return context;
    }

    public static SimulatedLink link(ClusterContext context) {
        return (SimulatedLink) context.api();
    }

    /** Returns once all have listed and are open, and what they found has been handed on. */
    public void startWatches(ClusterContext context) {
        CompletableFuture<Void> synced = context.watches().start().toCompletableFuture();
        await(context.watches()::synced);
        pass(ofMillis(20));
        join(synced);
    }

    public void pass(Duration span) {
        time.advance(span);
    }

    /** Runs what is due until the condition holds. The clock stands still. */
    public void await(BooleanSupplier condition) {
        await(Duration.ZERO, condition);
    }

    /** The same, and moves the clock a step before each look. */
    public void await(Duration step, BooleanSupplier condition) {
        Awaitility.await()
                .atMost(ofSeconds(30))
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(ofMillis(1))
                .until(() -> {
                    pass(step);
                    return condition.getAsBoolean();
                });
    }

    /** The result of a call, for which the clock moves on if it must. */
    public <T> T join(CompletionStage<T> call) {
        CompletableFuture<T> future = call.toCompletableFuture();
        pass(Duration.ZERO);
        if (!future.isDone()) {
            await(ofMillis(100), future::isDone);
        }
        return future.join();
    }

    /** An enrolled Deployment or StatefulSet, with a host of its own. Its pods have the label {@code app: NAME}. */
    public void workload(String key, int replicas) {
        server.apply(key, """
                metadata: {%s, annotations: {wakeline.io/hosts: %2$s.test}},
                spec: {replicas: %3$d, selector: {matchLabels: {app: %2$s}},
                  template: {spec: {containers: [{name: app, ports: [{name: http, containerPort: 8080}]}]}}}
                """.formatted(ENROLLED, key.substring(key.lastIndexOf('/') + 1), replicas));
    }

    /** A pod of a Deployment. It has no address, so nothing probes it. */
    public void pod(String key, String deployment) {
        server.apply(key, """
                metadata: {labels: {app: %s, pod-template-hash: 5d9c},
                  ownerReferences: [{controller: true, kind: ReplicaSet, name: %1$s-5d9c}]},
                spec: {containers: [{name: app, ports: [{name: http, containerPort: 8080}]}]},
                status: {phase: Pending}
                """.formatted(deployment));
    }

    /** A Ready pod of the installation. */
    public void interceptor(String name) {
        server.apply("Pod/system/" + name, """
                metadata: {%s}, spec: {nodeName: node-1},
                status: {podIP: 127.0.0.1, conditions: [{type: Ready, status: 'True'}]}
                """.formatted(OURS));
    }

    /** A Deployment as it is stored now. */
    public ScaleTarget target(String key) {
        return ScaleTarget.of(read(key, Deployment.class));
    }

    public <T> T read(String key, Class<T> type) {
        return CLIENT.getKubernetesSerialization().unmarshal(server.get(key).encode(), type);
    }

    public int replicas(String key) {
        return server.get(key).getJsonObject("spec").getInteger("replicas");
    }

    /** Each as {@code TYPE REASON NAME: MESSAGE}. */
    public List<String> events() {
        return server.keys("Event/").stream()
                .map(server::get)
                .map(event -> "%s %s %s: %s"
                        .formatted(
                                event.getString("type"),
                                event.getString("reason"),
                                event.getJsonObject("involvedObject").getString("name"),
                                event.getString("message")))
                .toList();
    }

    @Override
    public void afterEach(ExtensionContext test) {
        contexts.forEach(context -> context.watches().close());
        assertThat(time.thrown).isEmpty();
    }
}
