package io.wakeline.platform.kubernetes.service;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.vertx.core.json.JsonObject;
import io.wakeline.app.AppId;
import io.wakeline.app.PortRoute;
import io.wakeline.platform.kubernetes.PlatformFixture;
import io.wakeline.platform.kubernetes.api.FakeApiServer;
import io.wakeline.platform.kubernetes.api.FakeCluster;
import io.wakeline.settings.value.Protocol;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The routes, with the {@link EndpointSliceWriter} and the {@link ForeignSliceDetector} behind them. */
class ServicePortRoutesTest {
    private static final String SLICE = "EndpointSlice/shop/api-wakeline-ipv4";

    @RegisterExtension
    final FakeCluster cluster = new FakeCluster();

    private final FakeApiServer server = cluster.server;
    private final PlatformFixture leader = new PlatformFixture(cluster, "a");

    private void service(String name, String spec) {
        cluster.workload("Deployment/shop/" + name, 0);
        server.apply(
                "Service/shop/" + name,
                "metadata: {" + FakeCluster.ENROLLED
                        + "}, spec: {ipFamilies: [IPv4], ports: [{name: web, port: 80, targetPort: http}]}");
        server.apply("Service/shop/" + name, "spec: {" + spec + "}");
    }

    /** A slice as an earlier leader wrote it. */
    private void slice(String service, int port) {
        server.apply("EndpointSlice/shop/" + service + "-wakeline-ipv4", """
                metadata: {labels: {wakeline.io/installation: wakeline, kubernetes.io/service-name: %s},
                  ownerReferences: [{uid: %s}]},
                addressType: IPv4, ports: [{name: web, port: %d}]
                """.formatted(
                        service, server.field("Service/shop/" + service, "/metadata/uid"), port));
    }

    private Map<Integer, String> apps() {
        return leader.routes.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, route -> route.getValue().app().name()));
    }

    private List<String> listed() {
        return server.get(SLICE).getJsonArray("endpoints").stream()
                .map(endpoint ->
                        ((JsonObject) endpoint).getJsonObject("targetRef").getString("name"))
                .toList();
    }

    /** Holds one of the interceptors' ports without listening on it, and so refuses connections. */
    private static SocketChannel reservePort() throws IOException {
        for (int port = PortAllocator.FIRST + new Random().nextInt(PortAllocator.COUNT / 2); ; port++) {
            SocketChannel socket = SocketChannel.open();
            try {
                return socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            } catch (BindException taken) {
                socket.close();
            }
        }
    }

    @Test
    void eachTcpPortGetsOneOfOursInEveryFamilyAndARestartWritesNothing() {
        service(
                "api",
                "ipFamilies: [IPv4, IPv6], ports: [{name: web, port: 80, targetPort: http}, {name: grpc, port: 90}, {name: dns, port: 53, protocol: UDP}]");
        leader.start();
        cluster.pass(ofSeconds(2));

        AppId app = new AppId("shop", "api");
        assertThat(leader.routes)
                .containsOnly(
                        entry(20_000, new PortRoute(app, "http", false, Optional.empty())),
                        entry(20_001, new PortRoute(app, "90", true, Optional.of(Protocol.H2C))));
        assertThat(server.get(SLICE.replace("v4", "v6")).getJsonArray("ports"))
                .hasSize(2)
                .containsExactlyInAnyOrderElementsOf(server.get(SLICE).getJsonArray("ports"));
        assertThat(server.field(SLICE, "/metadata/ownerReferences/0/uid"))
                .isEqualTo(server.field("Service/shop/api", "/metadata/uid"));

        long writes = server.writes();
        leader.certain = false;
        PlatformFixture next = new PlatformFixture(cluster, "b").start();
        cluster.pass(ofSeconds(2));
        assertThat(next.routes).isEqualTo(leader.routes);
        assertThat(server.writes()).isEqualTo(writes);
    }

    @Test
    void anInterceptorIsListedOnceItAcceptsAndTheLastOneStaysWhileItStops() throws IOException {
        service("api", "");
        cluster.interceptor("a");
        SocketAddress address;
        try (SocketChannel refusing = reservePort()) {
            address = refusing.getLocalAddress();
            slice("api", refusing.socket().getLocalPort());
            server.apply(SLICE, "endpoints: []");
            leader.start();
            cluster.pass(ofSeconds(2));
            assertThat(listed()).isEmpty();
        }
        try (ServerSocket listening = new ServerSocket()) {
            listening.bind(address);
            cluster.await(ofMillis(100), () -> !listed().isEmpty());
            assertThat(server.field(SLICE, "/endpoints/0/addresses/0")).isEqualTo("127.0.0.1");

            server.apply(
                    "Pod/system/a",
                    "metadata: {deletionTimestamp: '2001-01-01T00:00:00Z', deletionGracePeriodSeconds: 99999}");
            cluster.pass(ofSeconds(4));
            assertThat(listed()).containsExactly("a");

            cluster.interceptor("b");
            cluster.await(ofMillis(100), () -> listed().contains("b"));
            assertThat(listed()).containsExactly("b");
        }
    }

    @Test
    void anInterceptorThatSaysWhichPortsItHasIsNeverConnectedTo() {
        service("api", "");
        cluster.interceptor("a");
        slice("api", 20_007);
        server.apply(SLICE, "endpoints: []");
        leader.openPorts = CompletableFuture.completedFuture(Set.of(20_006));
        leader.start();
        cluster.pass(ofSeconds(4));
        assertThat(listed()).isEmpty();

        // Nothing listens there, so a connection could not have shown this.
        leader.openPorts = CompletableFuture.completedFuture(Set.of(20_006, 20_007));
        cluster.await(ofMillis(100), () -> listed().equals(List.of("a")));
    }

    @Test
    void aFollowerRoutesByTheSlicesAndWritesNone() {
        service("api", "");
        service("new", "");
        slice("api", 20_007);
        leader.certain = false;

        leader.start();

        assertThat(apps()).containsOnly(entry(20_007, "api"));
        assertThat(server.writes()).isZero();
    }

    @Test
    void aDeletedServiceLosesItsSliceAndItsPortGoesToNoOther() {
        service("api", "");
        leader.start();
        assertThat(apps()).containsOnly(entry(20_000, "api"));

        server.delete("Service/shop/api");
        cluster.await(
                () -> leader.platform.catalog().cache().services().findAny().isEmpty());
        cluster.pass(ofSeconds(1));
        assertThat(server.keys("EndpointSlice/")).isEmpty();

        service("web", "");
        cluster.await(ofMillis(100), () -> !apps().isEmpty());
        assertThat(apps()).containsOnly(entry(20_001, "web"));
    }

    @Test
    void aServiceInheritsNoPortFromItsDeletedNamesake() {
        service("api", "");
        slice("api", 20_007);
        server.delete("Service/shop/api");
        service("api", "");

        leader.start();

        assertThat(apps()).containsOnly(entry(20_008, "api"));
    }

    @Test
    void anEditedSliceTakesNeitherAnothersPortNorOneOutsideTheRange() {
        List.of("older", "api", "admin").forEach(name -> service(name, ""));
        slice("older", 20_001);
        slice("api", 20_002);
        slice("admin", 9090);
        leader.certain = false;
        leader.start();

        slice("older", 20_002);

        cluster.await(ofMillis(20), () -> !apps().containsKey(20_001));
        assertThat(apps()).containsOnly(entry(20_002, "api"));
    }

    @Test
    void aSliceThatCannotBeWrittenIsReportedAndUsesUpNoMorePorts() {
        service("api", "");
        server.refuse("POST .*/endpointslices", 403, "quota");
        leader.start();
        cluster.pass(ofSeconds(6));
        assertThat(leader.problems())
                .containsExactly(
                        "shop/api: the Service's EndpointSlice cannot be written: the API server answered 403: quota");

        server.refuseNothing();
        cluster.pass(ofSeconds(4));

        assertThat(apps()).containsOnly(entry(20_000, "api"));
        assertThat(leader.problems()).isEmpty();
    }

    @Test
    void noPortIsUsedUntilItsAllocationIsStored() {
        service("api", "");
        server.refuse("POST .*/configmaps", 403, "quota");

        leader.start();

        assertThat(leader.problems())
                .contains("shop/api: the Service gets no port: the API server answered 403: quota");
        assertThat(server.keys("EndpointSlice/")).isEmpty();
    }

    @Test
    void aSliceThatARemovedSelectorLeftIsReportedUntilItIsDeleted() {
        service("api", "");
        server.apply("EndpointSlice/shop/api-x7", "metadata: {labels: {kubernetes.io/service-name: api}}");
        leader.start();
        cluster.pass(ofSeconds(4));
        assertThat(leader.problems())
                .singleElement()
                .asString()
                .endsWith("run: kubectl delete endpoints/api endpointslice/api-x7 --ignore-not-found --namespace shop");

        server.delete("EndpointSlice/shop/api-x7");
        cluster.pass(ofSeconds(4));
        assertThat(leader.problems()).isEmpty();

        long asked = server.requests("GET .*/shop/endpointslices$");
        cluster.pass(ofSeconds(4));
        assertThat(server.requests("GET .*/shop/endpointslices$"))
                .as("once it is clean")
                .isEqualTo(asked);
    }
}
