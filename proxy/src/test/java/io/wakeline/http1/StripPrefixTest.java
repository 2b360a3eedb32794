package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.PortRoute;
import io.wakeline.e2e.Http2RawConnection;
import io.wakeline.e2e.Message;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(LeakCheck.class)
class StripPrefixTest {
    private static final String STRIP = "strip-prefix=true";
    private static final String[] WEBSOCKET = {
        "Upgrade: websocket", "Connection: Upgrade", "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ=="
    };

    @AutoClose
    private final ProxyFixture proxy = new ProxyFixture();

    @ParameterizedTest
    @CsvSource({
        "true,  /api/x?q=1,          /x?q=1,  /api",
        "true,  /api/v2/x,           /x,      /api/v2",
        "true,  /api/v22,            /v22,    /api",
        "true,  /a/..//%61pi;p//v2/, /,       /api/v2",
        "true,  //apiary,            //apiary,",
        "false, /api/x,              /api/x,"
    })
    void theLongestPrefixIsMovedToAHeader(boolean strip, String sent, String path, String prefix) throws Exception {
        proxy.set("paths=/, /api, /api/v2", "strip-prefix=" + strip).awake();

        expectServed(proxy.request("GET " + sent, "X-Forwarded-Prefix: /claimed"), path, prefix);
    }

    @Test
    void http2IsStrippedToo() throws Exception {
        proxy.set("paths=/api", STRIP, "protocol=h2c").awake();
        try (Http2RawConnection client = Http2RawConnection.connect(proxy.port())) {
            client.stream("app.test").sendHeadOnly("GET /api/x?q");

            assertThat(nextHttp2Request(Map.of()).fields()).contains(":path: /x?q", "x-forwarded-prefix: /api");
        }
    }

    @Test
    void aWebSocketIsStrippedInEitherProtocol() throws Exception {
        proxy.set("paths=/api", STRIP).awake();
        expectServed(proxy.request("GET /api/chat", WEBSOCKET), "/chat", "/api");

        proxy.set("paths=/api", STRIP, "protocol=h2c").request("GET /api/chat", WEBSOCKET);

        assertThat(nextHttp2Request(Map.of((char) 8, 1)).fields())
                .contains(":protocol: websocket", ":path: /chat", "x-forwarded-prefix: /api");
    }

    @Test
    void aRetryIsStrippedOnce() throws Exception {
        RawConnection client = proxy.set("paths=/api", STRIP).awake().request("GET /api/api/x");

        proxy.instance.acceptRequest().reset();

        expectServed(client, "/api/x", "/api");
    }

    @Test
    void aRetryFollowsASettingThatWasTurnedOffMeanwhile() throws Exception {
        RawConnection client = proxy.set("paths=/api", STRIP).awake().request("GET /api/x");
        RawConnection first = proxy.instance.acceptRequest();

        proxy.set("paths=/api");
        first.reset();

        expectServed(client, "/api/x", null);
    }

    @Test
    void aRequestThatIsRoutedAgainLosesThePrefixOfItsNewRoute() throws Exception {
        RawConnection client = proxy.set("paths=/api/v2", STRIP).request("GET /api/v2/x");
        proxy.awaitCounts(1, 0);
        new TestRevision(proxy, "other", "hosts=*", "paths=/api", STRIP).ready(proxy.instance);

        proxy.remove();

        expectServed(client, "/v2/x", "/api");
    }

    @ParameterizedTest
    @CsvSource({"true, true, /api/x, /api", "false, true, /api/x, /api", "true, false, /api/api/x,"})
    void theSettingOfAFallbackDecides(boolean first, boolean fallback, String path, String prefix) throws Exception {
        new TestRevision(proxy, "sorry", "strip-prefix=" + fallback).ready(proxy.instance);
        new TestRevision(proxy, "app", "hosts=*", "paths=/api", "fallback=sorry", "strip-prefix=" + first).failing();

        expectServed(proxy.request("GET /api/api/x"), path, prefix);
    }

    @Test
    void aPreviewHostMatchesNoPrefix() throws Exception {
        proxy.set("hosts=main.test", "preview-hosts=app.test", "paths=/api", STRIP)
                .awake();

        expectServed(proxy.request("GET /api/x"), "/api/x", null);
    }

    @Test
    void anAppsOwnPortMatchesNoPrefix() throws Exception {
        proxy.set("paths=/api", STRIP).awake();
        try (RawConnection client = new TcpPort(proxy, PortRoute.toMainPort(TcpPort.APP)).connect()) {
            expectServed(client.request("GET /api/x"), "/api/x", null);
        }
    }

    @Test
    void ignorePathsAreComparedWithThePathAsItWasSent() throws Exception {
        proxy.set("paths=/api", STRIP, "ignore-paths=/api/health, /x");

        assertThat(proxy.request("GET /api/health").message().statusAndOutcome())
                .isEqualTo("200 ignored");
        RawConnection client = proxy.request("GET /api/x");
        proxy.awaitCounts(1, 0);
        proxy.awake();
        expectServed(client, "/x", "/api");
    }

    private Message nextHttp2Request(Map<Character, Integer> settings) throws Exception {
        return new H2cInstance(proxy.instance, settings)
                .acceptConnection()
                .next()
                .head();
    }

    private void expectServed(RawConnection client, String path, String prefix) throws IOException {
        Message received = proxy.instance.accept().serve();
        assertThat(received.firstLine()).isEqualTo("GET " + path + " HTTP/1.1");
        assertThat(received.header("X-Forwarded-Prefix")).isEqualTo(prefix);
        assertThat(client.message().status()).isEqualTo(200);
    }
}
