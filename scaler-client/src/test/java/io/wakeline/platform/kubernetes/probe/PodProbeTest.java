package io.wakeline.platform.kubernetes.probe;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static com.github.tomakehurst.wiremock.client.WireMock.absent;
import static com.github.tomakehurst.wiremock.client.WireMock.equalTo;
import static com.github.tomakehurst.wiremock.client.WireMock.get;
import static com.github.tomakehurst.wiremock.client.WireMock.matching;
import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.status;
import static com.github.tomakehurst.wiremock.core.WireMockConfiguration.options;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.http.Fault;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.wakeline.platform.kubernetes.view.ProbeView;
import io.wakeline.platform.kubernetes.view.ProbeView.Kind;
import io.wakeline.probe.Prober;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class PodProbeTest {
    private static final InetAddress POD = InetAddress.getLoopbackAddress();
    private static final Vertx VERTX = Vertx.vertx();
    private static final Prober PROBER = new Prober();
    private static final WireMockServer APP = new WireMockServer(
            options().bindAddress(POD.getHostAddress()).dynamicPort().dynamicHttpsPort());

    @BeforeAll
    static void start() {
        APP.start();
    }

    @AfterAll
    static void stop() {
        APP.stop();
        VERTX.close().await();
    }

    @BeforeEach
    void forget() {
        APP.resetAll();
    }

    @ParameterizedTest
    @CsvSource({"200, true", "204, true", "304, true", "399, true", "401, false", "404, false", "503, false"})
    void anAnswerFrom200To399Passes(int code, boolean passes) {
        APP.stubFor(get("/up?deep=1").willReturn(status(code)));

        assertThat(passes(http("/up?deep=1", Map.of()))).isEqualTo(passes);
    }

    @Test
    void anyCertificateWillDoButPlainHttpWillNot() {
        APP.stubFor(get("/").willReturn(ok()));

        assertThat(passes(new ProbeView(Kind.HTTPS, APP.httpsPort(), "/", List.of(), 30, 0)))
                .isTrue();
        assertThat(passes(new ProbeView(Kind.HTTPS, APP.port(), "/", List.of(), 30, 0)))
                .isFalse();
    }

    @Test
    void theHeadersAreTheKubeletsUnlessTheProbeHasItsOwn() {
        APP.stubFor(get("/plain")
                .withHeader("Host", equalTo("127.0.0.1:" + APP.port()))
                .withHeader("User-Agent", matching("kube-probe/.*"))
                .withHeader("Accept", equalTo("*/*"))
                .willReturn(ok().withHeader("Content-Security-Policy", "x".repeat(12_000))));
        APP.stubFor(get("/own")
                .withHeader("Host", equalTo("api.test"))
                .withHeader("User-Agent", equalTo("mine"))
                .withHeader("Accept", absent())
                .willReturn(ok()));

        assertThat(passes(http("/plain", Map.of()))).isTrue();
        assertThat(passes(http("/own", Map.of("Host", "api.test", "User-Agent", "mine", "Accept", ""))))
                .isTrue();
    }

    @Test
    void aPathIsEscapedOnce() {
        APP.stubFor(get("/is%20it/%C3%BCp%2Cyet").willReturn(ok()));

        assertThat(passes(http("/is it/üp%2Cyet#now", Map.of()))).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "/b/next, /b/next, api.test",
        "next?x=1, /a/next?x=1, api.test",
        "?x=1, /a/up?x=1, api.test",
        "http://127.0.0.1:PLAIN/next, /next, 127.0.0.1:PLAIN",
        "https://127.0.0.1:TLS/next, /next, 127.0.0.1:TLS"
    })
    void aRedirectWithinThePodIsFollowed(String location, String target, String host) {
        APP.stubFor(get("/a/up").willReturn(status(302).withHeader("Location", withPorts(location))));
        ProbeView check = http("/a/up", Map.of("Host", "api.test"));
        assertThat(passes(check)).as("while it leads to a 404").isFalse();

        APP.stubFor(get(target).withHeader("Host", equalTo(withPorts(host))).willReturn(ok()));

        assertThat(passes(check)).isTrue();
    }

    @Test
    void aRedirectToAnotherHostPassesAndIsNotFollowed() {
        APP.stubFor(get("/").willReturn(status(302).withHeader("Location", withPorts("http://localhost:PLAIN/login"))));

        assertThat(passes(http("/", Map.of()))).isTrue();
        assertThat(APP.findAllUnmatchedRequests()).isEmpty();
    }

    @Test
    void endlessRedirectsAndBrokenAnswersFail() {
        APP.stubFor(get("/loop").willReturn(status(307).withHeader("Location", "/loop")));
        APP.stubFor(get("/reset").willReturn(aResponse().withFault(Fault.CONNECTION_RESET_BY_PEER)));
        APP.stubFor(get("/noise").willReturn(aResponse().withFault(Fault.RANDOM_DATA_THEN_CLOSE)));

        assertThat(Stream.of("/loop", "/reset", "/noise")).noneMatch(path -> passes(http(path, Map.of())));
    }

    @Test
    void aPortPassesOnlyIfItListens() throws IOException {
        try (Socket closed = new Socket()) {
            closed.bind(new InetSocketAddress(POD, 0));

            assertThat(passes(ProbeView.accepting(closed.getLocalPort()))).isFalse();
            assertThat(passes(new ProbeView(Kind.TCP, APP.port(), "", List.of(), 30, 0)))
                    .isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HTTP", "GRPC"})
    void aFrozenPodFailsAtTheTimeoutAndIsLeftNoConnection(Kind kind) throws IOException {
        try (ServerSocket frozen = new ServerSocket(0, 5, POD)) {
            assertThat(passes(new ProbeView(kind, frozen.getLocalPort(), "/", List.of(), 1, 0)))
                    .isFalse();

            frozen.setSoTimeout(30_000);
            try (Socket probe = frozen.accept()) {
                probe.setSoTimeout(30_000);
                assertThat(probe.getInputStream().readAllBytes()).isNotEmpty();
            }
        }
    }

    @Test
    void aPodWithAnIpv6AddressIsProbedAndFollowed() throws IOException {
        InetAddress ip = InetAddress.getAllByName("::1")[0];
        if (NetworkInterface.getByInetAddress(ip) == null) {
            abort("this machine has no IPv6");
        }
        List<String> hosts = new CopyOnWriteArrayList<>();
        HttpServer server = VERTX.createHttpServer()
                .requestHandler(request -> {
                    hosts.add(request.getHeader("Host"));
                    request.response()
                            .setStatusCode(request.path().equals("/") ? 302 : 200)
                            .putHeader(
                                    "Location",
                                    "http://[::1]:" + request.localAddress().port() + "/next")
                            .end();
                })
                .listen(0, "::1")
                .await();

        assertThat(new PodProbe(PROBER, ip, new ProbeView(Kind.HTTP, server.actualPort(), "/", List.of(), 30, 0))
                        .passes()
                        .join())
                .isTrue();
        assertThat(hosts).hasSize(2).containsOnly("[0:0:0:0:0:0:0:1]:" + server.actualPort());
    }

    private static String withPorts(String text) {
        return text.replace("PLAIN", Integer.toString(APP.port())).replace("TLS", Integer.toString(APP.httpsPort()));
    }

    private static ProbeView http(String target, Map<String, String> headers) {
        return new ProbeView(Kind.HTTP, APP.port(), target, List.copyOf(headers.entrySet()), 30, 0);
    }

    private static boolean passes(ProbeView check) {
        return new PodProbe(PROBER, POD, check).passes().join();
    }
}
