package io.wakeline.e2e;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static com.github.tomakehurst.wiremock.client.WireMock.postRequestedFor;
import static com.github.tomakehurst.wiremock.client.WireMock.urlEqualTo;
import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.http.Fault;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the app sees of a request, and what the client sees of an app that misbehaves. */
@Execution(CONCURRENT)
class ForwardingIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @RegisterExtension
    static final MockApps mocks = new MockApps();

    private static App echo;
    private static WireMockServer faultyServer;
    private static App faulty;

    @BeforeAll
    static void declareApps() throws IOException {
        echo = wakeline.app("app");
        faultyServer = mocks.serving(Map.of(
                "/busy", aResponse().withStatus(503).withBody("the app's own words"),
                "/CONNECTION_RESET_BY_PEER", aResponse().withFault(Fault.CONNECTION_RESET_BY_PEER),
                "/EMPTY_RESPONSE", aResponse().withFault(Fault.EMPTY_RESPONSE),
                "/RANDOM_DATA_THEN_CLOSE", aResponse().withFault(Fault.RANDOM_DATA_THEN_CLOSE)));
        faulty = wakeline.awakeAppOn(faultyServer.port(), "faulty");
    }

    @ParameterizedTest
    @ValueSource(strings = {"App.Test:8080", "app.test.", "APP.TEST"})
    void aHostRoutesHoweverItIsSpeltAndArrivesUnchanged(String host) throws Exception {
        Message seen = ScriptedAppControl.seenByApp(wakeline.running().get(host, "/x"));

        assertThat(seen.header("Host")).isEqualTo(host);
        assertThat(seen.header("X-Forwarded-Host")).isEqualTo(host);
        assertThat(seen.header("X-Forwarded-For")).isEqualTo("127.0.0.1");
        assertThat(seen.header("X-Forwarded-Proto")).isEqualTo("http");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/a%2fb", "//x", "/p;v=1", "/a/../b?q=%20+&q"})
    void theAppSeesThePathByteForByte(String target) throws Exception {
        assertThat(ScriptedAppControl.seenByApp(echo.get(target)).firstLine()).isEqualTo("GET " + target + " HTTP/1.1");
    }

    @Test
    void forwardedFieldsFromATrustedProxyAreKept() throws Exception {
        Message seen = ScriptedAppControl.seenByApp(echo.get(
                "/x", "X-Forwarded-For: 192.0.2.7", "X-Forwarded-Proto: https", "X-Forwarded-Host: outer.test"));

        assertThat(seen.header("X-Forwarded-For")).isEqualTo("192.0.2.7, 127.0.0.1");
        assertThat(seen.header("X-Forwarded-Proto")).isEqualTo("https");
        assertThat(seen.header("X-Forwarded-Host")).isEqualTo("outer.test");
    }

    @Test
    void theLongestPathThenTheMostHeadersChooseTheApp() throws Exception {
        App site = wakeline.app("site");
        App api = wakeline.app("api", "hosts: site.test", "paths: /api");
        App beta = wakeline.app("beta", "hosts: site.test", "paths: /api", "headers: X-Beta=yes");

        site.get("/apiary", "X-Beta: yes");
        site.get("/api/a");
        site.get("/api/b", "X-Beta: yes");

        assertThat(site.script().received()).containsExactly("GET /apiary HTTP/1.1");
        assertThat(api.script().received()).containsExactly("GET /api/a HTTP/1.1");
        assertThat(beta.script().received()).containsExactly("GET /api/b HTTP/1.1");
    }

    @Test
    void anUnknownHostHasNoRoute() throws Exception {
        Message response = wakeline.running().get("nobody.test", "/");

        assertThat(response.statusAndOutcome()).isEqualTo("404 no-route");
        assertThat(response.body()).contains("no-route");
    }

    @Test
    void malformedAmbiguousAndOversizedRequestsAreRefused() throws Exception {
        assertThat(wakeline.running()
                        .connect()
                        .send("GET /x HTTP/1.1\r\n\r\n")
                        .finish()
                        .statusAndOutcome())
                .isEqualTo("400 bad-request");
        assertThat(echo.get("/x", "Host: other.test").statusAndOutcome()).isEqualTo("400 bad-request");
        assertThat(echo.get("/x", "Content-Length: 1", "Content-Length: 2").statusAndOutcome())
                .isEqualTo("400 bad-request");
        assertThat(echo.get("/" + "x".repeat(17 << 10)).statusAndOutcome()).isEqualTo("414 bad-request");
        assertThat(echo.get("/x", "X-Large: " + "x".repeat(65 << 10)).statusAndOutcome())
                .isEqualTo("431 bad-request");
    }

    @Test
    void anAppsOwnErrorIsPassedOnAsItIs() throws Exception {
        Message response = faulty.get("/busy");

        assertThat(response.statusAndOutcome()).isEqualTo("503");
        assertThat(response.body()).isEqualTo("the app's own words");
    }

    @ParameterizedTest
    @EnumSource(names = {"CONNECTION_RESET_BY_PEER", "EMPTY_RESPONSE", "RANDOM_DATA_THEN_CLOSE"})
    void aPostThatTheAppBreaksOffFailsAndIsNotRepeated(Fault fault) {
        Message response =
                faulty.send("POST /" + fault, "Content-Length: 2").send("hi").finish();

        assertThat(response.statusAndOutcome()).isEqualTo("502 upstream-failed");
        assertThat(response.body()).doesNotContain("127.0.0.1", String.valueOf(faultyServer.port()));
        await().untilAsserted(() -> faultyServer.verify(1, postRequestedFor(urlEqualTo("/" + fault))));
    }

    @Test
    void aCrashInMidResponseCutsItAndTheNextRequestGetsANewInstance() throws Exception {
        App app = wakeline.app("dying");

        try (Client client = app.send("GET /x", "X-Script: chunk, crash")) {
            client.assertCut(client.head());
        }

        app.awaitOutcomes("stream-cut", 1);
        await().until(() ->
                app.script().starts().size() == 2 || app.script().alive().isEmpty());
        assertThat(app.get("/again").statusAndOutcome()).isEqualTo("200");
        assertThat(app.script().starts()).hasSize(2);
    }
}
