package io.wakeline.platform.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.instance.ReadinessRule;
import io.wakeline.probe.Probe;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Protocol;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Probing ends with the answer that passes, so each further request shows that the one before did not. */
class ReadinessTest extends ProcessFixture {
    @ParameterizedTest
    @ValueSource(ints = {200, 302, 404, 500, 504})
    void anyAnswerBut502Or503IsReady(int status) throws IOException {
        try (FakeApp app = startWithFakeApp(idle())) {
            assertThat(app.reply(502)).startsWith("GET / HTTP/1.1\nHost: web.localhost\n");
            app.reply(503);
            assertThat(web().ready()).isZero();

            app.reply(status);
            ready();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {204, 308})
    void aReadyPathMustSucceedOrRedirect(int status) throws IOException {
        Settings settings = idle().with(Keys.READY_PATH, Optional.of("/is up")).with(Keys.HOSTS, List.of());
        try (FakeApp app = startWithFakeApp(settings)) {
            assertThat(app.reply(404)).startsWith("GET /is%20up HTTP/1.1\nHost: localhost:" + port() + "\n");
            app.reply(400);
            app.reply(500);
            assertThat(web().ready()).isZero();

            app.reply(status);
            ready();
        }
    }

    @Test
    void hangingUpOrAnInterimResponseIsNoAnswer() throws IOException {
        try (FakeApp app = startWithFakeApp(idle())) {
            app.reply("");
            app.reply("-ERR unknown command\r\n");
            app.reply("HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 503 X\r\n\r\n");
            assertThat(web().ready()).isZero();

            app.reply("HTTP/1.0 200\n\n");
            ready();
        }
    }

    @Test
    void anAppWithNoHostsNeedOnlyAccept() throws IOException {
        try (FakeApp app = startWithFakeApp(idle().with(Keys.HOSTS, List.of()));
                Socket probe = app.accept()) {
            ready();
            assertThat(probe.getInputStream().readAllBytes()).isEmpty();
        }
    }

    @Test
    void aTcpAppGetsNoRequestThoughItHasHosts() throws IOException {
        try (FakeApp app = startWithFakeApp(idle().with(Keys.PROTOCOL, Protocol.TCP));
                Socket probe = app.accept()) {
            ready();
            assertThat(probe.getInputStream().readAllBytes()).isEmpty();
        }
    }

    @Test
    void anAppWithItsOwnAddressIsAskedForTheFirstOfItsPaths() throws IOException {
        Settings settings = idle().with(Keys.HOSTS, List.of())
                .with(Keys.LISTEN, Optional.of(LoopbackPorts.address(1)))
                .with(Keys.PATHS, List.of("/shop", "/api"));
        try (FakeApp app = startWithFakeApp(settings)) {
            assertThat(app.reply(200)).startsWith("GET /shop HTTP/1.1\n");
            ready();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "inner.example, web.example, inner.example",
        ", web.example, web.example",
        ", *, localhost",
        ", my_web, ",
        ", [::1], "
    })
    void anHttpsAppIsAskedOverTlsForItsName(String tlsName, String host, String sent) {
        Settings settings = idle().with(Keys.PROTOCOL, Protocol.HTTPS)
                .with(Keys.TLS_NAME, Optional.ofNullable(tlsName))
                .with(Keys.HOSTS, List.of("*.example", host));

        Probe probe = ReadinessRule.of(settings).probe(1);

        assertThat(probe.kind()).isEqualTo(Probe.Kind.HTTPS);
        assertThat(probe.serverName()).isEqualTo(sent);
    }

    @Test
    void silenceIsAskedAgainAndASlowAnswerStillCounts() throws IOException {
        try (FakeApp app = startWithFakeApp(idle());
                Socket slow = app.accept()) {
            app.reply(503);
            assertThat(web().ready()).isZero();

            SampleApp.readHead(slow);
            SampleApp.answer(slow, 200);
            ready();
        }
    }

    @Test
    void aCorrectedReadyPathAppliesToTheStartingInstance() {
        start(server().with(Keys.READY_PATH, Optional.of("/missing")));
        await().until(() -> printed.contains("[web] GET /missing HTTP/1.1"));
        String id = web().instances().get(0).id();

        apply(server().with(Keys.READY_PATH, Optional.of("/health")));

        assertThat(ready().id()).isEqualTo(id);
    }
}
