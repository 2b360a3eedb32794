package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.NetUtil;
import io.wakeline.e2e.Message;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(LeakCheck.class)
class HeadersTest {
    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture().awake();

    @Test
    void fieldsKeepTheirOrderCaseRepeatsAndBytes() throws Exception {
        String[] fields = {
            "x-a: 1", "Cookie: a=1", "X-A: 2", "Cookie: b=2", "X-Empty: ", "X-Name: \u00c3\u00a9\u0085\u00ff\tz"
        };
        RawConnection client = fixture.request("pUrGe /caf\u00c3\u00a0?q=%zz|{}", fields);
        RawConnection app = fixture.instance.accept();

        app.expect("pUrGe /caf\u00c3\u00a0?q=%zz|{} HTTP/1.1\r\nHost: app.test\r\n" + String.join("\r\n", fields)
                + "\r\nX-Forwarded-For: 127.0.0.1\r\nX-Forwarded-Proto: http\r\nX-Forwarded-Host: app.test\r\n\r\n");
        String response =
                "HTTP/1.1 299 Tr\u00e8s bien\r\nSet-Cookie: a=1, b\r\nset-cookie: \u00ff\r\nContent-Length: 0\r\n\r\n";
        app.send(response);
        client.expect(response);
    }

    @ParameterizedTest
    @ValueSource(strings = {"HTTP/1.1 200", "HTTP/1.1 200 "})
    void aStatusNeedsNoReason(String line) throws Exception {
        RawConnection client = fixture.request("GET /");
        fixture.instance.acceptRequest().send(line + "\r\nContent-Length: 0\r\n\r\n");

        client.expect("HTTP/1.1 200 \r\n");
    }

    @Test
    void hopByHopFieldsAndThoseThatConnectionNamesStopAtTheProxy() throws Exception {
        String[] fields = {
            "Connection: keep-alive, X-One",
            "connection: ,x-two ,",
            "Keep-Alive: timeout=5",
            "Proxy-Connection: close",
            "TE: gzip",
            "Upgrade: other",
            "X-One: 1",
            "X-Two: 2",
            "X-Three: 3",
            "Content-Length: 0"
        };
        RawConnection client = fixture.request("GET /", fields);
        RawConnection app = fixture.instance.accept();

        assertThat(app.head().fields())
                .filteredOn(field -> !field.startsWith("X-Forwarded-"))
                .containsExactly("Host: app.test", "X-Three: 3", "Content-Length: 0");
        app.respond("200 OK", fields);
        assertThat(client.head().fields()).containsExactly("X-Three: 3", "Content-Length: 0");
    }

    @Test
    void connectionCannotNameAwayTheLengthTheHostOrTheClientsAddress() throws Exception {
        String inner = RawConnection.requestHead("GET /inner");
        fixture.request(
                        "POST /",
                        "Connection: Content-Length, Host, X-Forwarded-For",
                        "Content-Length: " + inner.length())
                .send(inner);

        Message seen = fixture.instance.accept().serve();
        assertThat(seen.body()).isEqualTo(inner);
        assertThat(seen.fields()).contains("Host: app.test", "X-Forwarded-For: 127.0.0.1");
    }

    @Test
    void theOfferOfTrailersReachesTheApp() throws Exception {
        fixture.request("GET /", "TE: gzip, trailers", "Connection: TE");

        assertThat(fixture.instance.accept().serve().header("TE")).isEqualTo("trailers");
    }

    @Test
    void aFoldedFieldArrivesOnOneLine() throws Exception {
        fixture.request("GET /", "X-Long: a", " Content-Length: 5");

        Message seen = fixture.instance.accept().serve();
        assertThat(seen.header("X-Long")).isEqualTo("a Content-Length: 5");
        assertThat(seen.header("Content-Length")).isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "GET http://Other.test:81/a?b, GET /a?b, Other.test:81",
        "GET HTTPS://other.test, GET /, other.test",
        "GET http://other.test?q, GET /?q, other.test",
        "GET http://[::1]:81//a, GET //a, [::1]:81",
        "OPTIONS http://other.test, OPTIONS *, other.test",
        "OPTIONS http://other.test/, OPTIONS /, other.test",
        "OPTIONS *, OPTIONS *, app.test"
    })
    void everyFormOfTargetArrivesAsAnOriginServerExpectsIt(String sent, String seen, String host) throws Exception {
        fixture.request(sent);

        Message request = fixture.instance.accept().serve();
        assertThat(request.firstLine()).isEqualTo(seen + " HTTP/1.1");
        assertThat(request.header("Host")).isEqualTo(host);
    }

    @Test
    void anAbsoluteTargetRoutesByItsOwnHost() throws Exception {
        fixture.set("hosts=app.test");

        assertThat(fixture.request("GET http://other.test/").message().statusAndOutcome())
                .isEqualTo("404 no-route");
    }

    @Test
    void clientsAndInstancesMayBeOnIpv6() throws Exception {
        InetAddress loopback = NetUtil.LOCALHOST6;
        Assumptions.assumeTrue(NetworkInterface.getByInetAddress(loopback) != null, "This machine has no IPv6");
        try (ProxyFixture six = new ProxyFixture(loopback, 1).awake()) {
            RawConnection client = six.connect().send("GET / HTTP/1.0\r\n\r\n");

            assertThat(six.instance.accept().serve().fields())
                    .contains("Host: [::1]:" + six.port(), "X-Forwarded-For: ::1");
            assertThat(client.message().body()).isEqualTo("ok");
        }
    }

    @Test
    void headsJustWithinTheLimitsPassBothWays() throws Exception {
        String target = "/" + "t".repeat(16 * 1024 - "GET / HTTP/1.1".length());
        List<String> fields = new ArrayList<>(List.of("Content-Length: 0", "X-Large: " + "v".repeat(62 * 1024)));
        fields.addAll(Collections.nCopies(197, "a: b"));
        RawConnection client = fixture.request("GET " + target, fields.toArray(String[]::new));
        RawConnection app = fixture.instance.accept();

        Message seen = app.head();
        assertThat(seen.firstLine()).isEqualTo("GET " + target + " HTTP/1.1");
        assertThat(seen.fields()).containsSequence(fields);
        fields.add("the: 200th");
        app.respond("200 OK", fields.toArray(String[]::new));
        assertThat(client.message().fields()).isEqualTo(fields);

        client.request("GET /next");
        assertThat(app.serve().firstLine()).isEqualTo("GET /next HTTP/1.1");
    }
}
