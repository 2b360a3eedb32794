package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Http2Stream;
import io.wakeline.e2e.Message;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(LeakCheck.class)
class H2cWebSocketTest {
    private static final Map<Character, Integer> ENABLE_CONNECT_PROTOCOL = Map.of((char) 8, 1);

    /** The key and its answer are the example of RFC 6455, 1.3. */
    private static final String[] OFFER = {
        "Connection: Upgrade",
        "Upgrade: websocket",
        "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==",
        "Sec-WebSocket-Version: 13"
    };

    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture().awake();

    @Test
    void anAppThatAllowsItGetsAnExtendedConnect() throws Exception {
        RawConnection client = fixture.set("protocol=h2c").request("GET /chat", OFFER);
        Http2Stream app = new H2cInstance(fixture.instance, ENABLE_CONNECT_PROTOCOL)
                .acceptConnection()
                .next();

        assertThat(app.head().fields())
                .contains(":method: CONNECT", ":protocol: websocket", ":path: /chat", "sec-websocket-version: 13")
                .noneMatch(field -> field.startsWith("sec-websocket-key"));
        app.begin("200", "sec-websocket-protocol: chat").send("hello");
        Message head = client.head();
        assertThat(head.status()).isEqualTo(101);
        assertThat(head.fields())
                .containsExactlyInAnyOrder(
                        "Upgrade: websocket",
                        "Connection: Upgrade",
                        "Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=",
                        "sec-websocket-protocol: chat");

        client.expect("hello").send("hi").halfClose();
        assertThat(app.rest().body()).isEqualTo("hi");
        app.send("bye").end();
        assertThat(client.rest()).isEqualTo("bye");
        assertThat(fixture.outcome()).isEqualTo("101 served");
    }

    @Test
    void itsRefusalIsRelayedAndTheClientsConnectionGoesOn() throws Exception {
        RawConnection client = fixture.set("protocol=h2c").request("GET /chat", OFFER);
        H2cInstance instance = new H2cInstance(fixture.instance, ENABLE_CONNECT_PROTOCOL).acceptConnection();
        instance.next().begin("403").send("no").end();
        assertThat(client.message()).extracting(Message::status, Message::body).containsExactly(403, "no");

        client.request("GET /next");
        assertThat(instance.next().head().firstLine()).startsWith("GET /next");
    }

    @Test
    void anyOtherAppGetsTheUpgradeInHttp1() throws Exception {
        RawConnection client = fixture.set("protocol=h2c").request("GET /chat", OFFER);
        new H2cInstance(fixture.instance, Map.of()).acceptConnection();
        RawConnection app = fixture.instance.accept();

        assertThat(app.head().fields()).contains(OFFER);
        app.respond("101 Switching Protocols", "Upgrade: websocket", "Connection: Upgrade");
        assertThat(client.head().status()).isEqualTo(101);
        client.send("hi");
        app.expect("hi").send("hello");
        client.expect("hello");
    }

    @Test
    void anOfferOfSomethingElseIsDropped() throws Exception {
        fixture.set("protocol=h2c").request("GET /", "Connection: Upgrade", "Upgrade: TLS/1.2");

        assertThat(new H2cInstance(fixture.instance, Map.of())
                        .acceptConnection()
                        .next()
                        .head()
                        .firstLine())
                .startsWith("GET /");
    }
}
