package io.wakeline.platform.kubernetes;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Service;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.app.EnvironmentMember;
import io.wakeline.app.Workload;
import io.wakeline.platform.Platform.Write;
import io.wakeline.platform.kubernetes.api.FakeApiServer;
import io.wakeline.platform.kubernetes.api.FakeCluster;
import io.wakeline.platform.kubernetes.catalog.ObjectCache;
import io.wakeline.platform.kubernetes.enrol.AllowedHosts;
import io.wakeline.platform.kubernetes.enrol.OperatorSettings;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ResourceName;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.settings.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The labelled namespace {@code shop} on a {@link FakeCluster}. The test stands in for the scaler and for Kubernetes'
 * controllers. Register one for each test. The clock moves in steps, and after each the leader's watches catch up with
 * the workloads and Services, so a timeline does not depend on how fast they are.
 */
public final class EnvironmentFixture implements AfterEachCallback {
    public static final String WEB = "Deployment/shop/web";
    public static final String DB = "StatefulSet/shop/db";
    public static final String WORKER = "Deployment/shop/worker";

    private static final Duration STEP = ofMillis(250);
    private static final Set<Integer> OPEN_PORTS =
            IntStream.range(20_000, 20_100).boxed().collect(Collectors.toUnmodifiableSet());

    public final FakeCluster cluster = new FakeCluster();
    public final FakeApiServer server = cluster.server;

    private final ServerSocket listening;

    /** Holds a port without listening on it. */
    private final Socket refusing = new Socket();

    private boolean podsRefuse;
    private long caughtUpWith;
    private @Nullable PlatformFixture leader;

    public EnvironmentFixture() {
        try {
            listening = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
            refusing.bind(new InetSocketAddress(listening.getInetAddress(), 0));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.apply("Namespace/shop", "metadata: {" + FakeCluster.ENROLLED + "}");
    }

    /** For the pods from here on. */
    public void podsRefuseConnections(boolean refuse) {
        podsRefuse = refuse;
    }

    /** Two replicas behind an Ingress, a database behind an internal Service, and three workers that have no Service. */
    public EnvironmentFixture chart() {
        entry(WEB, 2);
        internal(DB, 1);
        workload(WORKER, 3);
        return this;
    }

    public void entry(String key, int replicas) {
        internal(key, replicas);
        server.apply("Ingress/shop/" + name(key), "spec: {defaultBackend: {service: {name: " + name(key) + "}}}");
    }

    /** A workload, and a Service of its name that Helm has applied. */
    public void internal(String key, int replicas) {
        workload(key, replicas);
        server.apply(service(key), """
                metadata: {managedFields: [{manager: helm, operation: Apply}]},
                spec: {selector: {app: %s}, ipFamilies: [IPv4], ports: [{name: main, port: 80, targetPort: main}]}
                """.formatted(name(key)));
    }

    /** With nothing of Wakeline's on it. Unless it is at zero, one of its pods is Ready. */
    public void workload(String key, int replicas) {
        server.apply(key, """
                spec: {replicas: %d, selector: {matchLabels: {app: %s}},
                  template: {metadata: {labels: {app: %2$s}}, spec: %s}}
                """.formatted(replicas, name(key), podSpec()));
        if (replicas > 0) {
            podIsReady(key);
        }
    }

    private String podSpec() {
        return "{containers: [{name: app, ports: [{name: main, containerPort: %d}], readinessProbe: {exec: {}}}]}"
                .formatted(podsRefuse ? refusing.getLocalPort() : listening.getLocalPort());
    }

    public void podIsReady(String key) {
        String name = name(key);
        String kind = key.substring(0, key.indexOf('/'));
        String owner = kind.equals("Deployment")
                ? "kind: ReplicaSet, name: " + name + "-5d9c"
                : "kind: " + kind + ", name: " + name;
        server.apply("Pod/shop/" + name + "-0", """
                metadata: {labels: {app: %s, pod-template-hash: 5d9c},
                  ownerReferences: [{controller: true, apiVersion: apps/v1, %s}]},
                spec: %s, status: {podIP: '%s', conditions: [{type: Ready, status: 'True'}]}
                """.formatted(
                        name, owner, podSpec(), listening.getInetAddress().getHostAddress()));
        cluster.await(() -> leader == null || workload(key).ready() == 1);
    }

    public void podIsGone(String key) {
        server.delete("Pod/shop/" + name(key) + "-0");
        cluster.await(() -> workload(key).instances().isEmpty());
    }

    /** Starts the interceptor {@code a} as the leader. */
    public EnvironmentFixture start(String... kinds) {
        return elect("a", kinds);
    }

    /** Starts an interceptor, which leads from here on. The one before it stays, as a follower. */
    public EnvironmentFixture elect(String pod, String... kinds) {
        if (leader != null) {
            leader.certain = false;
        }
        cluster.interceptor(pod);
        List<ResourceName> listed = Stream.of(kinds).map(ResourceName::parse).toList();
        leader = new PlatformFixture(
                cluster, pod, new OperatorSettings(Settings.DEFAULTS, AllowedHosts.ANY, true, listed));
        leader.openPorts = CompletableFuture.completedStage(OPEN_PORTS);
        leader.start();
        return this;
    }

    public PlatformFixture leader() {
        return Objects.requireNonNull(leader, "not started");
    }

    public Workload workload(String key) {
        return leader().workload(key);
    }

    public EnvironmentMember member(String key) {
        return workload(key).traits().member().orElseThrow();
    }

    public void removeLabel() {
        server.apply("Namespace/shop", "metadata: {labels: null}");
        cluster.await(
                () -> leader().platform.catalog().plans().environment("shop").isEmpty());
    }

    /** As the scaler does it: it says so until nothing stands in the way, and then lowers each member. */
    public void sleep(String... members) {
        passUntil(() -> {
            leader().platform.prepareToSleep("shop");
            return Stream.of(members).allMatch(this::maySleep);
        });
        for (String key : members) {
            Workload seen = leader().awaitLatest(key);
            assertThat(cluster.join(leader().platform.resize(seen.id(), seen.version(), 0, Set.of())))
                    .isEqualTo(Write.DONE);
            leader().awaitLatest(key);
            podIsGone(key);
        }
        pass(ofSeconds(1));
    }

    public boolean maySleep(String key) {
        return workload(key).traits().pinned().isEmpty()
                && workload(key).traits().unseen().isEmpty()
                && member(key).uncoveredService().isEmpty();
    }

    /** No pod comes of it. */
    public void wake(String... members) {
        for (String key : members) {
            assertThat(cluster.join(leader().platform.wake(PlatformFixture.id(key))))
                    .isEqualTo(Write.DONE);
            leader().awaitLatest(key);
        }
    }

    public void pass(Duration span) {
        catchUp();
        for (long step = 0; step < span.dividedBy(STEP); step++) {
            cluster.pass(STEP);
            catchUp();
        }
    }

    /** Returns how long that took, to within a step. */
    public Duration passUntil(BooleanSupplier condition) {
        long began = cluster.time.nanos();
        catchUp();
        cluster.await(STEP, () -> {
            catchUp();
            return condition.getAsBoolean();
        });
        return Duration.ofNanos(cluster.time.nanos() - began);
    }

    /** The clock stands still. */
    public void catchUp() {
        ObjectCache cache = leader().platform.catalog().cache();
        cluster.await(() -> server.latestVersion() == caughtUpWith
                || (cache.services().collect(Collectors.toSet()).equals(storedServices())
                        && ObjectRef.Kind.SCALE_TARGETS.stream().allMatch(kind -> isCurrent(cache, kind))));
        caughtUpWith = server.latestVersion();
    }

    private Set<ServiceView> storedServices() {
        return server.keys("Service/").stream()
                .map(key -> ServiceView.of(cluster.read(key, Service.class)))
                .collect(Collectors.toSet());
    }

    private boolean isCurrent(ObjectCache cache, ObjectRef.Kind kind) {
        return server.keys(kind.word() + "/shop/").stream()
                .allMatch(key -> cache.target(new ObjectRef(kind, "shop", name(key)))
                        .filter(target -> target.version() == server.version(key))
                        .isPresent());
    }

    /** Whether the selector of the workload's Service has Wakeline's key. */
    public boolean hasKey(String key) {
        return server.field(service(key), "/spec/selector/wakeline.io~1intercepted-by") != null;
    }

    public boolean hasSlice(String key) {
        return !server.keys(slice(key)).isEmpty();
    }

    /** The interceptors in the slice of the workload's Service. */
    public List<String> listed(String key) {
        return server.field(slice(key), "/endpoints") instanceof JsonArray endpoints
                ? endpoints.stream()
                        .map(one ->
                                ((JsonObject) one).getJsonObject("targetRef").getString("name"))
                        .toList()
                : List.of();
    }

    public static String service(String key) {
        return "Service/shop/" + name(key);
    }

    public static String slice(String key) {
        return "EndpointSlice/shop/" + name(key) + "-wakeline-ipv4";
    }

    private static String name(String key) {
        return key.substring(key.lastIndexOf('/') + 1);
    }

    @Override
    public void afterEach(ExtensionContext test) throws IOException {
        try (listening;
                refusing) {
            cluster.afterEach(test);
        }
    }
}
