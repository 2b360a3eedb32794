package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.e2e.Waits;
import io.wakeline.http1.HttpsFixture.Accepted;
import io.wakeline.tls.TestPair;
import java.io.IOException;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Instances that cannot be verified, or that speak another protocol than their app says. */
@ExtendWith(LeakCheck.class)
class HttpsFailuresTest {
    private static final String TLS_ALERT = "\u0015\u0003\u0003\u0000\u0002\u0002P";

    @AutoClose
    private final HttpsFixture https = new HttpsFixture();

    private final ProxyFixture proxy = https.proxy;

    HttpsFailuresTest() throws Exception {}

    private void expectRefused(RawConnection client, SSLContext server, String cause) throws IOException {
        assertThatThrownBy(() -> https.accept(server, tls -> {}).app().head()).isInstanceOf(IOException.class);
        expect502(client, cause);
    }

    private void expect502(RawConnection client, String cause) throws IOException {
        assertThat(client.message().statusAndOutcome()).isEqualTo("502 upstream-failed");
        assertThat(https.problems()).singleElement().asString().contains(cause);
    }

    private Accepted served(RawConnection client) throws IOException {
        Accepted instance = https.accept();
        instance.app().serve();
        client.expect(RawConnection.OK);
        return instance;
    }

    @Test
    void aWrongNameIsLoggedOnceAndListedUntilAHandshakeSucceeds() throws Exception {
        SSLContext other = https.ca.issue(30, "other.test", "www.other.test").serverContext();
        String cause = "is not for app.test, but for 'other.test, www.other.test'. Set tls-name";
        try (LogLines log = new LogLines()) {
            expectRefused(proxy.request("GET /"), other, cause);
            expectRefused(proxy.request("GET /"), other, cause);
            assertThat(log.with(cause)).hasSize(1);
        }

        served(proxy.request("GET /"));
        assertThat(https.problems()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Other\u001b CA", "Test CA"})
    void anUnknownCaIsListedUntilTheFileChanges(String name) throws Exception {
        TestPair ca = TestPair.ca(name);
        SSLContext server = ca.issue(30, "app.test").serverContext();
        expectRefused(proxy.request("GET /"), server, "unknown CA, 'CN=" + name.replace('\u001b', '?') + "'. Add that");

        https.trustOnly(ca);
        assertThat(https.problems()).isEmpty();
        RawConnection client = proxy.request("GET /");
        https.accept(server, tls -> {}).app().serve();
        client.expect(RawConnection.OK);
    }

    @Test
    void anExpiredCertificateIsRefusedEvenIfItIsItselfTrusted() throws Exception {
        TestPair expired = https.ca.issue(-1, "app.test");
        expectRefused(proxy.request("GET /"), expired.serverContext(), "certificate expired at");

        https.trustOnly(expired);
        expectRefused(proxy.request("GET /"), expired.serverContext(), "certificate expired at");
    }

    @ParameterizedTest
    @ValueSource(strings = {"text/plain", "application/grpc"})
    void anAppThatWantsAClientCertificateIsListed(String type) throws Exception {
        RawConnection client = proxy.request("POST /", "Content-Type: " + type, "Content-Length: 0");
        assertThatThrownBy(() -> https.accept(https.valid, tls -> {
                    tls.setNeedClientAuth(true);
                    tls.setApplicationProtocols(new String[] {"h2"});
                }))
                .isInstanceOf(IOException.class);

        assertThat(client.message().header("Wakeline-Outcome")).isEqualTo("upstream-failed");
        assertThat(https.problems()).singleElement().asString().contains("wants a client certificate");
    }

    @Test
    void aPooledConnectionDoesNotOutliveItsName() throws Exception {
        served(proxy.request("GET /"));

        proxy.set("protocol=https", "tls-name=new.test");
        expectRefused(proxy.request("GET /"), https.valid, "is not for new.test");
        proxy.set("protocol=https", "tls-name=app.test");
        assertThat(https.problems()).isEmpty();
    }

    @Test
    void aPooledConnectionDoesNotOutliveItsCa() throws Exception {
        served(proxy.request("GET /"));

        https.trustOnly(TestPair.ca("Next CA"));
        expectRefused(proxy.request("GET /"), https.valid, "unknown CA");
    }

    @Test
    void aPinnedConnectionDoesNotOutliveItsName() throws Exception {
        RawConnection client = proxy.request("GET /", "Authorization: NTLM last");
        Accepted pinned = served(client);

        proxy.set("protocol=https", "tls-name=new.test");
        client.request("GET /");
        pinned.app().expectEnd();
        expectRefused(client, https.valid, "is not for new.test");
    }

    @Test
    void noSessionIsResumed() throws Exception {
        proxy.set("protocol=https", "tls-name=app.test", "reuse-connections=false");
        long first = served(proxy.request("GET /")).tls().getSession().getCreationTime();
        Waits.await().pollDelay(Duration.ZERO).until(() -> System.currentTimeMillis() > first);

        // A resumed session keeps the time of the one that it came from.
        assertThat(served(proxy.request("GET /")).tls().getSession().getCreationTime())
                .isGreaterThan(first);
    }

    @Test
    void aPostIsSentWholeAfterAHandshakeThatWasBrokenOff() throws Exception {
        RawConnection client = proxy.request("POST /", "Content-Length: 4").send("once");
        proxy.instance.accept().reset();

        assertThat(https.accept().app().serve().body()).isEqualTo("once");
        assertThat(client.message().statusAndOutcome()).isEqualTo("200");
        assertThat(https.problems()).isEmpty();
    }

    @Test
    @Tag("slow")
    void anAppThatBreaksOffEveryHandshakeGets502() throws Exception {
        RawConnection.inBackground(() -> {
            while (true) {
                proxy.instance.accept().close();
            }
        });

        expect502(proxy.request("GET /"), "closes connections during the TLS handshake");
    }

    @Test
    void aSilentHandshakeIsGivenUpAndListedWhileItsRequestWaitsOn() throws Exception {
        try (HttpsFixture hasty = new HttpsFixture(Duration.ofMillis(50))) {
            RawConnection client = hasty.proxy.request("POST /", "Content-Length: 0");
            hasty.proxy.instance.accept().rest();
            Waits.await().until(() -> !hasty.problems().isEmpty());
            assertThat(hasty.problems().get(0)).contains("did not finish a TLS handshake within 50ms");

            RawInstance plain = hasty.proxy.newInstance();
            plain.serveWith(1);
            hasty.proxy.set().ready(plain);
            assertThat(client.message().statusAndOutcome()).isEqualTo("200");
        }
    }

    @Test
    void aClientThatLeavesEndsItsHandshake() throws Exception {
        RawConnection client = proxy.request("GET /");
        RawConnection app = proxy.instance.accept();
        client.reset();

        app.rest();
        assertThat(proxy.outcome()).endsWith("client-left");
        assertThat(https.problems()).isEmpty();
    }

    @Test
    void anAppThatSpeaksPlainHttpIsListedUntilItsProtocolChanges() throws Exception {
        RawConnection client = proxy.request("GET /");
        proxy.instance.accept().respond("400 Bad Request", "Content-Length: 0");
        expect502(client, "does not speak TLS, though its protocol is https. Set protocol to http1");

        proxy.set("tls-name=app.test");
        assertThat(https.problems()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"http1", "h2c"})
    void anAlertOnAPlainConnectionIsListed(String protocol) throws Exception {
        RawConnection client = proxy.set("protocol=" + protocol).request("GET /");
        proxy.instance.accept().send(TLS_ALERT);

        expect502(client, "Set protocol to https");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Client sent an HTTP request to an HTTPS server.\n",
                "<html>\r\n<head><title>400 The plain HTTP request was sent to HTTPS port</title></head>"
            })
    void theComplaintsOfGoAndNginxArePassedOnAndListedButNoOther400(String complaint) throws Exception {
        proxy.set();
        assertThat(answered400(complaint)).isEqualTo(complaint);
        assertThat(https.problems()).singleElement().asString().contains("Set protocol to https");

        answered400("No such query: Client sent an HTTP request to an HTTPS server.");
        assertThat(https.problems()).isEmpty();
    }

    private String answered400(String body) throws IOException {
        RawConnection client = proxy.request("GET /");
        proxy.instance
                .acceptRequest()
                .send("HTTP/1.0 400 Bad Request\r\n\r\n" + body)
                .close();
        return client.message().body();
    }
}
